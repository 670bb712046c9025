"""Training that makes choices: bins, and in the default mode pairs and weights. Counts come from all rows, and the
choices from a sample."""

import math
from dataclasses import replace

import numpy as np

from sqlnb.engines import Engine
from sqlnb.spec import Feature, Fitted, ModelSpec, Statistics, Tally
from sqlnb.training.bins import Histogram, cut, histograms
from sqlnb.training.counting import bounded, count_statistics, count_values
from sqlnb.training.evidence import affordable_rows, left_out_evidence
from sqlnb.training.kinds import alpha_or
from sqlnb.training.options import TrainOptions
from sqlnb.training.pairs import MOST_PAIRS, candidate_pairs
from sqlnb.training.rows import Rows
from sqlnb.training.sample import Sample, draw_sample, first_rows
from sqlnb.training.vocabulary import choose_vocabularies
from sqlnb.training.weights import Fit, fit_weights

_PAIR_ALPHA = 0.1
# The nats that each pair must save over the whole sample, and the share of the loss: it slows all scoring down.
_PAIR_PRICE = 4.0
_PAIR_SHARE = 0.001
_FEWEST_ROWS_TO_SCREEN = 100


def fit_tuned(engine: Engine, model: ModelSpec, rows: Rows, options: TrainOptions) -> Fitted:
    sample = draw_sample(engine, model, rows)
    seen = histograms(engine, model, sample)
    model, gains = _with_bins(model, seen)
    vocabularies = choose_vocabularies(engine, model, rows, sample.table)
    fitted = bounded(engine, model, count_statistics(engine, model, rows, vocabularies), vocabularies)
    if model.plain:
        return fitted

    with engine.step("Weighing"):
        model = fitted.spec
        features = _worth_weighing(model, gains, sample)
        sample = first_rows(engine, sample, affordable_rows(engine, fitted, features, MOST_PAIRS))
        evidence = left_out_evidence(engine, fitted, features, sample)
        anchors = np.full(len(features), max(len(features), 1) ** -0.5)
        alone = fit_weights(evidence, sample, anchors)

        strongest = [model.tally(name) for name in sorted(gains, key=lambda name: -gains[name])]
        price = max(_PAIR_PRICE, _PAIR_SHARE * alone.objective) + 2 * _luck(model)
        if pairs := candidate_pairs(engine, model, sample, strongest, seen, alone.probabilities):
            paired = _counted_pairs(engine, fitted, pairs, rows, alpha_or(_PAIR_ALPHA, options))
            added = list(paired.spec.features[len(model.features) :])
            evidence = np.concatenate([evidence, left_out_evidence(engine, paired, added, sample)])
            together = fit_weights(evidence, sample, np.append(anchors, np.zeros(len(added))))
            used = max(int(np.count_nonzero(together.weights[len(features) :])), 1)
            if alone.objective - together.objective > price * used:
                return _weighed(engine, paired, features + added, together, fitted.statistics)
        return _weighed(engine, fitted, features, alone)


def _with_bins(model: ModelSpec, seen: dict[str, Histogram]) -> tuple[ModelSpec, dict[str, float]]:
    """The model with edges for its binned tallies, and what each keyed tally gains over the prior."""
    tallies, gains = [], {}
    for tally in model.tallies:
        if tally.name in seen and tally.parts[0].edges is None:
            gains[tally.name] = seen[tally.name].gain()
        elif tally.name in seen:
            edges, gains[tally.name] = seen[tally.name].best_edges()
            tally = replace(tally, parts=(cut(model, tally.parts[0], edges),))
        tallies.append(tally)
    return replace(model, tallies=tuple(tallies)), gains


def _luck(model: ModelSpec) -> float:
    """About the nats that the best of so many columns gains by chance."""
    return max(0.0, math.log(len(model.inputs) / 10))


def _worth_weighing(model: ModelSpec, gains: dict[str, float], sample: Sample) -> list[Feature]:
    """Many useless columns would otherwise each get a little weight. A column of very many values shows its worth only
    on all rows, so the sample alone does not rule it out."""
    weight = sample.copies.sum()

    def is_useless(tally: Tally) -> bool:
        if tally.name not in gains:
            return False
        can_tell = weight >= _FEWEST_ROWS_TO_SCREEN and (sample.is_everything or tally.size < weight / 100)
        return tally.size < 2 or (can_tell and gains[tally.name] <= _luck(model))

    return [feature for feature in model.features if not is_useless(model.tally(feature.tally))]


def _counted_pairs(engine: Engine, fitted: Fitted, pairs: list[Tally], rows: Rows, alpha: float) -> Fitted:
    """The model with the pairs too, but with the counts of the pairs alone."""
    model = fitted.spec
    features = (Feature(pair.name, "categorical", pair.name, alpha, formula="pair") for pair in pairs)
    model = replace(model, tallies=(*model.tallies, *pairs), features=(*model.features, *features))
    counted = bounded(engine, model, replace(fitted.statistics, counts=count_values(engine, model, pairs, rows)))
    tallies = (*fitted.spec.tallies, *counted.spec.tallies[-len(pairs) :])
    return replace(counted, spec=replace(model, tallies=tallies))


def _weighed(
    engine: Engine, fitted: Fitted, weighed: list[Feature], fit: Fit, earlier: Statistics | None = None
) -> Fitted:
    """The model with these weights and offsets, and without the pairs that got no weight."""
    model, statistics = fitted.spec, fitted.statistics
    weights = dict(zip(weighed, fit.weights.tolist(), strict=True))
    features = tuple(
        replace(each, weight=weights.get(each, 0.0))
        for each in model.features
        if each.formula != "pair" or weights[each]
    )
    tallies = tuple(model.tallies_of(features))
    classes = tuple(
        replace(each, offset=offset) for each, offset in zip(model.classes, fit.offsets.tolist(), strict=True)
    )
    if earlier:
        gathered = engine.sql(
            "train/statistics:gathered", [earlier.counts, statistics.counts], [tally.name for tally in tallies]
        )
        statistics = replace(statistics, counts=engine.scratch("counts", gathered))
    return Fitted(replace(model, tallies=tallies, features=features, classes=classes), statistics)
