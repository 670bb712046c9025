"""Count a model's tallies in the engine."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlnb.engines import Engine
from sqlnb.shapes import count_separately, stacks_of
from sqlnb.spec import Fitted, ModelSpec, Statistics, Tally
from sqlnb.templates import Sql
from sqlnb.training.rows import Rows


def count_statistics(engine: Engine, model: ModelSpec, rows: Rows) -> Statistics:
    with engine.step("Counting"):
        return Statistics(count_values(engine, model, model.tallies, rows), _count_moments(engine, model, rows))


def count_values(engine: Engine, model: ModelSpec, tallies: Sequence[Tally], rows: Rows) -> Sql:
    counted = [tally for tally in tallies if tally.form != "moments"]
    if not counted:
        return engine.scratch("counts", engine.sql("train/statistics:no_counts", rows.folded))
    keyed = [tally for tally in counted if tally.is_keyed]
    separate = keyed if count_separately(engine.dialect, keyed) else []
    stacks = stacks_of([tally for tally in counted if not (separate and tally.is_keyed)])
    return engine.scratch(
        "counts", engine.sql("train/counts", model=model, rows=rows, separate=separate, stacks=stacks)
    )


def _count_moments(engine: Engine, model: ModelSpec, rows: Rows) -> Sql:
    tallies = [tally for tally in model.tallies if tally.form == "moments"]
    if not tallies:
        return engine.scratch("moments", engine.sql("train/statistics:no_moments", rows.folded))
    stacked = not count_separately(engine.dialect, tallies)
    return engine.scratch(
        "moments", engine.sql("train/moments", model=model, rows=rows, tallies=tallies, stacked=stacked)
    )


def bounded(engine: Engine, model: ModelSpec, statistics: Statistics) -> Fitted:
    """The model with its tallies cut down to their limits, and their sizes on record."""
    before = after = _sizes(engine, statistics)
    oversized = [tally for tally in model.tallies if tally.limit and before[tally.name].values > tally.limit]
    if oversized:
        with engine.step("Dropping rare values"):
            counts = engine.scratch("counts", engine.sql("train/statistics:pruned", statistics.counts, oversized))
        statistics = replace(statistics, counts=counts)
        after = _sizes(engine, statistics)
    rows = sum(each.n for each in model.classes)

    def measured(tally: Tally) -> Tally:
        whole, kept = before[tally.name], after[tally.name]
        # Good and Turing: new data meets unseen values about as often as training met a value just once.
        unseen = (whole.filled - kept.filled + kept.seen_once) / (whole.filled or 1)
        if tally.pruned:
            return replace(tally, size=kept.values)
        missing = tally.missing_share if tally.form in ("bag", "matrix") else 1 - whole.filled / rows
        return replace(
            tally,
            size=kept.values,
            pruned=kept.values < whole.values,
            missing_share=missing,
            unseen_share=min(unseen, 1),
        )

    return Fitted(replace(model, tallies=tuple(map(measured, model.tallies))), statistics)


class _Size(NamedTuple):
    values: int = 0
    filled: float = 0.0
    seen_once: float = 0.0


def _sizes(engine: Engine, statistics: Statistics) -> dict[str, _Size]:
    return defaultdict(_Size, {name: _Size(*size) for name, *size in engine.run("train/statistics:sizes", statistics)})
