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
    model, statistics = fitted.spec, fitted.statistics
    classes = range(len(model.classes))
    evidence = np.zeros((len(features), len(classes), len(sample.slots)))
    places = np.zeros(sample.numbers[-1] + 1, dtype=np.int64)
    places[sample.numbers] = np.arange(len(sample.numbers))
    is_gaussian = np.array([feature.kind == "gaussian" for feature in features], dtype=bool)

    if counted := list(compress(features, ~is_gaussian)):
        context = {
            "measures": measures_of(counted),
            "stacks": stacks_of(model.tallies_of(counted)),
            "sample": sample.table,
        }
        for slots in (classes[first : first + _SLOTS_A_QUERY] for first in classes[::_SLOTS_A_QUERY]):
            select = engine.sql(
                "train/left_out", model=model, features=counted, counts=statistics.counts, slots=slots, **context
            )
            numbers, positions, *columns = engine.arrays(select)
            evidence[np.flatnonzero(~is_gaussian)[positions], slots.start : slots.stop, places[numbers]] = np.transpose(
                columns
            )
    if tallies := model.tallies_of(compress(features, is_gaussian)):
        gaussians = engine.sql("model/weights:gaussians", model, statistics.moments)
        select = engine.sql(
            "train/normal_evidence", model=model, tallies=tallies, gaussians=gaussians, sample=sample.table
        )
        numbers, positions, found_slots, values = engine.arrays(select)
        evidence[np.flatnonzero(is_gaussian)[positions], found_slots, places[numbers]] = values
    return evidence
