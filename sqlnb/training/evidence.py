"""What each feature says about each row of the sample, when that row is left out of the counts."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from sqlnb.engines import Engine
from sqlnb.shapes import stacks_of
from sqlnb.spec import Feature, Fitted, measures_of
from sqlnb.training.sample import Floats, Sample

# Bounds on the numbers that the fit holds, and on the terms that the engine sums for them.
_MOST_NUMBERS = 8_000_000
_MOST_TERMS = 80_000_000
# Each class takes up to five columns, and an engine may allow few more than a thousand.
_SLOTS_A_QUERY = 200


def affordable_rows(engine: Engine, fitted: Fitted, features: Sequence[Feature], spare: int) -> int:
    """How many rows the weights of `features`, and of `spare` more, can be fitted on."""
    model = fitted.spec
    totals = {name: n for name, _, n in engine.run("train/statistics:totals", fitted.statistics.counts)}
    bags = [tally for tally in model.tallies_of(features) if tally.form == "bag"]
    tokens_a_row = sum(totals.get(tally.name, 0) for tally in bags) / sum(each.n for each in model.classes)
    by_numbers = _MOST_NUMBERS / (len(features) + spare)
    return int(min(by_numbers, _MOST_TERMS / (3 * tokens_a_row + 1)) / len(model.classes))


def left_out_evidence(engine: Engine, fitted: Fitted, features: Sequence[Feature], sample: Sample) -> Floats:
    """By feature, class and row."""
    evidence = np.zeros((len(features), len(fitted.spec.classes), len(sample.slots)))
    is_gaussian = np.array([feature.kind == "gaussian" for feature in features], dtype=bool)
    if counted := list(compress(features, ~is_gaussian)):
        evidence[~is_gaussian] = _counted_evidence(engine, fitted, counted, sample, pooled=False)
    if tallies := fitted.spec.tallies_of(compress(features, is_gaussian)):
        gaussians = engine.sql("model/weights:gaussians", fitted.spec, fitted.statistics.moments)
        select = engine.sql(
            "train/normal_evidence", model=fitted.spec, tallies=tallies, gaussians=gaussians, sample=sample.table
        )
        numbers, positions, slots, values = engine.arrays(select)
        evidence[np.flatnonzero(is_gaussian)[positions], slots, sample.places[numbers]] = values
    return evidence


def pooled_evidence(engine: Engine, fitted: Fitted, features: Sequence[Feature], sample: Sample) -> Floats:
    """The same for counted features together, as if they were one."""
    return _counted_evidence(engine, fitted, features, sample, pooled=True)


def _counted_evidence(
    engine: Engine, fitted: Fitted, features: Sequence[Feature], sample: Sample, *, pooled: bool
) -> Floats:
    model, classes = fitted.spec, range(len(fitted.spec.classes))
    evidence = np.zeros((1 if pooled else len(features), len(classes), len(sample.slots)))
    for slots in (classes[first : first + _SLOTS_A_QUERY] for first in classes[::_SLOTS_A_QUERY]):
        select = engine.sql(
            "train/left_out",
            model=model,
            features=features,
            measures=measures_of(features),
            stacks=stacks_of(model.tallies_of(features)),
            counts=fitted.statistics.counts,
            sample=sample.table,
            slots=slots,
            pooled=pooled,
        )
        numbers, positions, *columns = engine.arrays(select)
        places = sample.places[numbers]
        for slot, column in zip(slots, columns, strict=True):
            evidence[positions, slot, places] = column
    return evidence
