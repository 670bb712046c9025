"""Training that makes choices: bins, and in the default mode pairs and weights. Counts come from all rows, and the
choices from a sample."""

import math
from dataclasses import replace
from itertools import compress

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
from sqlnb.training.weights import Weighing

_PAIR_ALPHA = 0.1
# What a further weight must save, since it slows all scoring down: nats over the whole sample, and a share of the loss.
_PRICE = 4.0
_PRICE_SHARE = 0.001
_CLEAR_GAIN = 10.0
_FEWEST_POOLED = 20
_MOST_POOLED_NUMBERS = 30_000_000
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
        return _with_weights(engine, fitted, rows, sample, seen, gains, alpha_or(_PAIR_ALPHA, options))


def _with_weights(
    engine: Engine,
    fitted: Fitted,
    rows: Rows,
    sample: Sample,
    seen: dict[str, Histogram],
    gains: dict[str, float],
    pair_alpha: float,
) -> Fitted:
    model = fitted.spec
    strong, faint = _screened(model, gains, sample)
    sample = first_rows(engine, sample, affordable_rows(engine, fitted, strong, MOST_PAIRS))
    anchors = np.full(len(strong), max(len(strong), 1) ** -0.5)
    best = Weighing.of(
        [[feature] for feature in strong], left_out_evidence(engine, fitted, strong, sample), anchors, sample
    )
    price = max(_PRICE, _PRICE_SHARE * best.fit.objective) + 2 * _luck(model)

    if len(faint) >= _FEWEST_POOLED and len(faint) * len(model.classes) * len(sample.slots) <= _MOST_POOLED_NUMBERS:
        best = _pooled_if_better(engine, fitted, best, faint, gains)

    strongest = [model.tally(name) for name in sorted(gains, key=lambda name: -gains[name])]
    if pairs := candidate_pairs(engine, model, sample, strongest, seen, best.fit.probabilities):
        paired = _counted_pairs(engine, fitted, pairs, rows, pair_alpha)
        added = paired.spec.features[len(model.features) :]
        with_pairs = best.extended([[each] for each in added], left_out_evidence(engine, paired, added, sample), price)
        if with_pairs is not best:
            return _weighed(engine, paired, with_pairs, fitted.statistics)
    return _weighed(engine, fitted, best)


def _pooled_if_better(
    engine: Engine, fitted: Fitted, alone: Weighing, faint: list[Feature], gains: dict[str, float]
) -> Weighing:
    """Columns that each say too little to be weighed can say much together, under one weight. Those that only just
    passed the screen join them, since luck chose them, and flatters the fit in which they stand alone."""
    luck = _luck(fitted.spec)
    is_clear = np.array(
        [gains.get(each.tally, math.inf) > _CLEAR_GAIN + 3 * luck for [each] in alone.groups], dtype=bool
    )
    lucky = [feature for [feature] in compress(alone.groups, ~is_clear)]
    evidence = left_out_evidence(engine, fitted, faint, alone.sample).sum(axis=0) + alone.evidence[~is_clear].sum(
        axis=0
    )
    pooled = Weighing.of(
        [*compress(alone.groups, is_clear), lucky + faint],
        np.concatenate([alone.evidence[is_clear], evidence[None]]),
        np.append(alone.anchors[is_clear], 0),
        alone.sample,
    )
    return pooled if pooled.fit.objective + _PRICE < alone.fit.objective + len(lucky) * (luck + 2) else alone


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


def _screened(model: ModelSpec, gains: dict[str, float], sample: Sample) -> tuple[list[Feature], list[Feature]]:
    """The features that get a weight of their own, and those too faint for one: by luck, many would get a little.
    A column of very many values shows its worth only on all rows, so the sample alone does not rule it out."""
    weight = sample.copies.sum()
    strong: list[Feature] = []
    faint: list[Feature] = []
    for feature in model.features:
        tally = model.tally(feature.tally)
        can_tell = weight >= _FEWEST_ROWS_TO_SCREEN and (sample.is_everything or tally.size < weight / 100)
        if tally.name not in gains or tally.size > 1:
            (faint if can_tell and gains.get(tally.name, math.inf) <= _luck(model) else strong).append(feature)
    return strong, faint


def _counted_pairs(engine: Engine, fitted: Fitted, pairs: list[Tally], rows: Rows, alpha: float) -> Fitted:
    """The model with the pairs too, but with the counts of the pairs alone."""
    model = fitted.spec
    features = (Feature(pair.name, "categorical", pair.name, alpha, formula="pair") for pair in pairs)
    model = replace(model, tallies=(*model.tallies, *pairs), features=(*model.features, *features))
    counted = bounded(engine, model, replace(fitted.statistics, counts=count_values(engine, model, pairs, rows)))
    tallies = (*fitted.spec.tallies, *counted.spec.tallies[-len(pairs) :])
    return replace(counted, spec=replace(model, tallies=tallies))


def _weighed(engine: Engine, fitted: Fitted, weighing: Weighing, earlier: Statistics | None = None) -> Fitted:
    """The model with these weights and offsets, and without the pairs that got no weight."""
    model, statistics = fitted.spec, fitted.statistics
    weights, fit = weighing.weights, weighing.fit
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
