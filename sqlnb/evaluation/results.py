"""What evaluate, validate and inspect give back. docs/evaluating.md defines each figure."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Rates:
    precision: float
    recall: float
    f1: float
    support: int
    roc_auc: float | None = None
    average_precision: float | None = None


@dataclass(frozen=True)
class Baseline:
    """Always predicting the most frequent class of training, with the priors as probabilities."""

    prediction: str
    accuracy: float
    log_loss: float


@dataclass(frozen=True)
class Threshold:
    # None if it is best never to predict the positive class.
    threshold: float | None
    precision: float
    recall: float
    f1: float
    cost: float | None


@dataclass(frozen=True)
class Decile:
    decile: int
    lift: float
    captured: float


@dataclass(frozen=True)
class CalibrationBin:
    rows: int
    predicted: float
    observed: float


@dataclass(frozen=True)
class CurvePoint:
    false_positive_rate_before: float
    false_positive_rate: float
    recall: float
    precision: float


@dataclass(frozen=True)
class Mistake:
    actual: str
    predicted: str
    probability: float
    row: dict[str, str | None]


@dataclass(frozen=True)
class Fold:
    rows: int
    accuracy: float


@dataclass(frozen=True)
class Evaluation:
    model: str
    rows: int
    accuracy: float
    log_loss: float
    brier: float
    calibration_error: float
    baseline: Baseline
    classes: dict[str, Rates]
    macro: Rates
    weighted: Rates
    # For each actual class, the rows given each prediction.
    confusion: dict[str, dict[str, int]]
    calibration: list[CalibrationBin]
    unseen_labels: list[str]
    positive: str | None = None
    roc_auc: float | None = None
    average_precision: float | None = None
    lift: list[Decile] = field(default_factory=list)
    best_f1: Threshold | None = None
    lowest_cost: Threshold | None = None
    errors: list[Mistake] = field(default_factory=list)
    folds: list[Fold] = field(default_factory=list)
    # Only for the report: each class's ROC and precision-recall curve, and its lift.
    curves: dict[str, list[CurvePoint]] = field(default_factory=dict, repr=False)
    lifts: dict[str, list[Decile]] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name not in ("curves", "lifts")}

    def _repr_html_(self) -> str:
        from sqlnb.report.notebook import notebook_html

        return notebook_html(self)


@dataclass(frozen=True)
class FeatureSummary:
    feature: str
    kind: str
    columns: list[str]
    weight: float
    values: int
    # The mean evidence that it gives for the right class, in nats.
    importance: float


@dataclass(frozen=True)
class Telling:
    feature: str
    value: str
    n: float
    evidence: float


@dataclass(frozen=True)
class ClassSummary:
    n: float
    prior: float
    telling: list[Telling]


@dataclass(frozen=True)
class Inspection:
    name: str
    label: str
    mode: str
    rows: int
    trained_at: str
    classes: dict[str, ClassSummary]
    # The most important first.
    features: list[FeatureSummary]
    left_out: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def _repr_html_(self) -> str:
        from sqlnb.report.notebook import notebook_html

        return notebook_html(self)
