"""Fetch what each feature says: the evidence of its values, its densities, or its top words."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from sqlnb.alphabet import NULL_KEY
from sqlnb.engines import Engine
from sqlnb.evaluation.inspection import inspect
from sqlnb.evaluation.results import ClassSummary
from sqlnb.spec import Fitted, Tally

_MOST_VALUES = 16
_DENSITY_POINTS = 80


@dataclass
class ValueEvidence:
    # Both by class.
    n: dict[str, float] = field(default_factory=dict)
    evidence: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Normal:
    mean: float
    deviation: float
    # The densities are those at low, low + step and so on.
    low: float
    step: float
    densities: list[float]


def numbers_per_class(tally: Tally) -> int:
    """How many numbers are fetched for the tally."""
    if tally.form == "moments":
        return _DENSITY_POINTS
    return tally.size if tally.is_binned else min(tally.size, _MOST_VALUES)


def evidence_by_value(
    engine: Engine, fitted: Fitted, tallies: list[Tally], keys: list[str]
) -> dict[str, dict[str, ValueEvidence]]:
    """For each tally, its bins in order or its most frequent values."""
    if not tallies:
        return {}
    model, counts = fitted.spec, fitted.statistics.counts
    binned = [tally for tally in tallies if tally.is_binned]
    shown = engine.scratch(
        "shown", engine.sql("report/evidence:shown_values", model, tallies, binned, counts, _MOST_VALUES)
    )
    found: dict[str, dict[str, ValueEvidence]] = {tally.name: defaultdict(ValueEvidence) for tally in tallies}
    features = [feature for feature in model.features if feature.tally in found]
    slots = [model.class_keys.index(key) for key in keys]
    for name, value, slot, n, evidence in engine.run("report/evidence:by_value", model, features, counts, shown, slots):
        cell, key = found[name][value], model.class_keys[slot]
        cell.n[key], cell.evidence[key] = n, evidence
    for tally in binned:
        values = found[tally.name]
        found[tally.name] = {value: values[value] for value in (*tally.parts[0].ranges, NULL_KEY) if value in values}
    return found


def normals(engine: Engine, fitted: Fitted, tallies: list[Tally], keys: list[str]) -> dict[str, dict[str, Normal]]:
    """For each gaussian tally that is not constant, its distribution in each class."""
    if not tallies:
        return {}
    found: dict[str, dict[str, Normal]] = defaultdict(dict)
    for name, key, *numbers in engine.run(
        "report/evidence:densities", fitted.spec, tallies, keys, fitted.statistics.moments, _DENSITY_POINTS
    ):
        found[name][key] = Normal(*numbers)
    return {name: {key: by_class[key] for key in keys} for name, by_class in found.items()}


def telling_among(engine: Engine, fitted: Fitted, names: set[str]) -> dict[str, ClassSummary]:
    """The values that tell most for each class, of the named tallies alone."""
    if not names:
        return {}
    features = tuple(each if each.tally in names else replace(each, weight=0.0) for each in fitted.spec.features)
    return inspect(engine, replace(fitted, spec=replace(fitted.spec, features=features))).classes
