"""What a model has learned: its features by importance, and the values that tell most for each class."""

import math

from sqlnb.alphabet import NULL_KEY
from sqlnb.engines import Engine
from sqlnb.evaluation.results import ClassSummary, FeatureSummary, Inspection, Telling
from sqlnb.spec import Fitted, ModelSpec, measures_of


def inspect(engine: Engine, fitted: Fitted, top: int = 10) -> Inspection:
    model = fitted.spec
    rows = sum(each.n for each in model.classes)
    importance = dict.fromkeys(model.tally_ids, 0.0)
    telling: list[list[Telling]] = [[] for _ in model.classes]
    if features := [feature for feature in model.counted_features if feature.weight]:
        evidence = engine.scratch(
            "evidence",
            engine.sql(
                "evaluate/importance:evidence", model, features, fitted.statistics.counts, measures_of(features)
            ),
        )
        scales = [1.0] * len(model.tallies)
        for tally_id, total, terms in engine.run("evaluate/importance:totals", evidence):
            tally = model.tallies[tally_id]
            # The damping of a text of average length.
            scales[tally_id] = 1 / math.sqrt(terms / rows + 1) if tally.damped else 1.0
            importance[tally.name] = max(scales[tally_id] * total / rows, 0.0)
        for slot, tally_id, value, n, strength in engine.run("evaluate/importance:telling", evidence, scales, top):
            telling[slot].append(
                Telling(model.tallies[tally_id].name, "(missing)" if value == NULL_KEY else value, n, strength)
            )
    weights = tally_weights(model)
    if any(tally.form == "moments" for tally in model.tallies):
        gaussians = engine.sql("model/weights:gaussians", model, fitted.statistics.moments)
        importance |= {
            name: weights[name] * (divergence or 0)
            for name, divergence in engine.run("evaluate/importance:divergences", gaussians)
        }
    kinds = tally_kinds(model)
    summaries = [
        FeatureSummary(
            tally.name,
            kinds[tally.name],
            model.columns_of(tally),
            weights[tally.name],
            tally.size,
            importance[tally.name],
        )
        for tally in model.tallies
    ]
    return Inspection(
        model.name,
        model.label.name,
        model.mode,
        model.rows,
        model.trained_at,
        {each.key: ClassSummary(each.n, each.p, values) for each, values in zip(model.classes, telling, strict=True)},
        sorted(summaries, key=lambda summary: -summary.importance),
        model.left_out,
    )


def tally_kinds(model: ModelSpec) -> dict[str, str]:
    """A tally that several features weigh is the default mode's text."""
    kinds: dict[str, str] = {}
    for feature in model.features:
        kinds[feature.tally] = "text" if feature.tally in kinds or feature.scope else feature.kind
    return kinds


def tally_weights(model: ModelSpec) -> dict[str, float]:
    weights = dict.fromkeys(model.tally_ids, 0.0)
    for feature in model.features:
        weights[feature.tally] += feature.weight
    return weights
