"""Results as titled tables of text, which the terminal, a notebook and the report each draw in their own way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlnb.evaluation.results import Evaluation, Inspection, Rates, Threshold

_MOST_MATRIX_CLASSES = 12
_MOST_ROWS = 30


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)


def tables_of(result: Evaluation | Inspection) -> list[Table]:
    found = _evaluation_tables(result) if isinstance(result, Evaluation) else _inspection_tables(result)
    return [table for table in found if table.rows]


def _evaluation_tables(result: Evaluation) -> Iterator[Table]:
    of_class = "" if result.positive is None else f" ({result.positive})"
    figures = [
        ("accuracy", result.accuracy, result.baseline.accuracy),
        ("log loss", result.log_loss, result.baseline.log_loss),
        ("ROC AUC" + of_class, result.roc_auc, 0.5),
        ("average precision" + of_class, result.average_precision, None),
        ("Brier score", result.brier, None),
        ("calibration error", result.calibration_error, None),
    ]
    header = ("", "model", f"baseline: always {result.baseline.prediction}")
    yield Table(f"{result.model} on {result.rows:,} rows", header, [row for row in figures if row[1] is not None])
    yield Table(
        "Folds",
        ("fold", "rows", "accuracy"),
        [(at, *vars(fold).values()) for at, fold in enumerate(result.folds, start=1)],
    )
    rates: list[tuple[str, Rates]] = [
        *result.classes.items(),
        ("(macro average)", result.macro),
        ("(weighted average)", result.weighted),
    ]
    yield Table(
        "By class",
        ("class", "precision", "recall", "F1", "support"),
        [(key, each.precision, each.recall, each.f1, each.support) for key, each in rates],
    )
    yield _confusion(result.confusion)
    yield Table(
        "Lift by decile" + of_class,
        ("decile", "lift", "captured"),
        [tuple(vars(each).values()) for each in result.lift],
    )
    chosen: dict[str, Threshold | None] = {"best F1": result.best_f1, "lowest cost": result.lowest_cost}
    thresholds = [
        (
            aim,
            "never" if each.threshold is None else repr(each.threshold),
            each.precision,
            each.recall,
            each.f1,
            each.cost,
        )
        for aim, each in chosen.items()
        if each
    ]
    width = 6 if result.lowest_cost else 5
    yield Table(
        "Thresholds" + of_class,
        ("", "threshold", "precision", "recall", "F1", "cost")[:width],
        [row[:width] for row in thresholds],
    )
    names = list(result.errors[0].row) if result.errors else []
    mistakes = [(each.actual, each.predicted, each.probability, *each.row.values()) for each in result.errors]
    yield Table("Surest mistakes", ("actual", "predicted", "probability", *names), mistakes)


def _confusion(confusion: dict[str, dict[str, int]]) -> Table:
    if len(confusion) <= _MOST_MATRIX_CLASSES:
        predicted = list(next(iter(confusion.values())))
        return Table(
            "Confusion",
            ("actual \\ predicted", *predicted),
            [(actual, *row.values()) for actual, row in confusion.items()],
        )
    mixed_up = [
        (actual, predicted, n)
        for actual, row in confusion.items()
        for predicted, n in row.items()
        if n and actual != predicted
    ]
    return Table(
        "Most confused", ("actual", "predicted", "rows"), sorted(mixed_up, key=lambda row: -row[2])[:_MOST_ROWS]
    )


def _inspection_tables(result: Inspection) -> Iterator[Table]:
    title = (
        f"{result.name}: a {result.mode} model of {result.label}, from {result.rows:,} rows, {result.trained_at} UTC"
    )
    yield Table(
        title, ("class", "rows", "prior"), [(key, _count(each.n), each.prior) for key, each in result.classes.items()]
    )
    features = [
        (each.feature, each.kind, each.values or None, each.weight, each.importance) for each in result.features
    ]
    yield Table("Features by importance", ("feature", "kind", "values", "weight", "importance"), features)
    for key, summary in result.classes.items():
        telling = [(each.feature, each.value, _count(each.n), each.evidence) for each in summary.telling]
        yield Table(f"What speaks for {key}", ("feature", "value", "count", "evidence"), telling)
    yield Table("Left out", ("column", "why"), list(result.left_out.items()))


def _count(n: float) -> float:
    return int(n) if n == int(n) else n
