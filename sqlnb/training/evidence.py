"""What each feature says about each row of the sample, when that row is left out of the counts."""

from collections.abc import Sequence

import numpy as np

from sqlnb.engines import Engine
from sqlnb.shapes import stacks_of
from sqlnb.spec import Feature, Fitted, measures_of
from sqlnb.training.sample import Floats, Sample, fetch

# Bounds on the numbers that the fit holds, and on the terms that the engine sums for them.
_MOST_NUMBERS = 8_000_000
_MOST_TERMS = 12_000_000


def affordable_rows(engine: Engine, fitted: Fitted, features: Sequence[Feature], spare: int) -> int:
    """How many rows the weights of `features`, and of `spare` more, can be fitted on."""
    model = fitted.spec
    totals = dict(engine.run("train/statistics:totals", fitted.statistics.counts))
    bags = [tally for tally in model.tallies_of(features) if tally.form == "bag"]
    tokens_a_row = sum(totals.get(tally.name, 0) for tally in bags) / sum(each.n for each in model.classes)
    by_numbers = _MOST_NUMBERS / (len(features) + spare)
    return int(min(by_numbers, _MOST_TERMS / (3 * tokens_a_row + 1)) / len(model.classes))


def left_out_evidence(engine: Engine, fitted: Fitted, features: Sequence[Feature], sample: Sample) -> Floats:
    """By feature, class and row."""
    model, statistics = fitted.spec, fitted.statistics
    evidence = np.zeros((len(features), len(model.classes), len(sample.slots)))
    for is_gaussian in (False, True):
        positions = np.flatnonzero([(feature.kind == "gaussian") == is_gaussian for feature in features])
        if not (chosen := [features[position] for position in positions.tolist()]):
            continue
        tallies = model.tallies_of(chosen)
        if is_gaussian:
            gaussians = engine.sql("model/weights:gaussians", model, statistics.moments)
            select = engine.sql(
                "train/normal_evidence", model=model, tallies=tallies, gaussians=gaussians, sample=sample.table
            )
        else:
            select = engine.sql(
                "train/left_out",
                model=model,
                features=chosen,
                measures=measures_of(chosen),
                stacks=stacks_of(tallies),
                counts=statistics.counts,
                sample=sample.table,
            )
        numbers, found, slots, values = fetch(engine, select)
        places = np.zeros(sample.numbers[-1] + 1, dtype=np.int64)
        places[sample.numbers] = np.arange(len(sample.numbers))
        evidence[positions[found], slots, places[numbers]] = values
    return evidence
