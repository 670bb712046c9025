"""Count a model's tallies in the engine."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlnb import shapes
from sqlnb.engines import Engine
from sqlnb.spec import Fitted, ModelSpec, Statistics, Tally
from sqlnb.templates import Sql
from sqlnb.training.classes import class_totals, classes_select, count_classes
from sqlnb.training.rows import Rows
from sqlnb.training.vocabulary import Vocabulary

Vocabularies = Mapping[str, Vocabulary]
_NONE: Vocabularies = {}


def count_everything(engine: Engine, model: ModelSpec, rows: Rows) -> tuple[dict[str, float], int, Statistics]:
    """The weight of each class, the number of labelled rows, and their statistics."""
    if rows.small or not (rows.costly and engine.shares_ctes):
        rows = rows.for_many_scans(engine)
        return *count_classes(engine, model, rows), count_statistics(engine, model, rows)
    shared = rows.over(engine.sql("train/one_scan:shared"))
    selects = (
        classes_select(engine, shared),
        _counts(engine, model, model.tallies, shared),
        _moments(engine, model, shared),
    )
    with engine.step("Counting"):
        found = engine.scratch("statistics", engine.sql("train/one_scan:everything", rows.sql, *selects))
    statistics = (engine.scratch(part, engine.sql(f"train/one_scan:{part}", found)) for part in ("counts", "moments"))
    return *class_totals(model, engine.run("train/one_scan:classes", found)), Statistics(*statistics)


def count_statistics(engine: Engine, model: ModelSpec, rows: Rows, vocabularies: Vocabularies = _NONE) -> Statistics:
    with engine.step("Counting"):
        counts = engine.scratch("counts", _counts(engine, model, model.tallies, rows, vocabularies))
        return Statistics(counts, engine.scratch("moments", _moments(engine, model, rows)))


def count_values(engine: Engine, model: ModelSpec, tallies: Sequence[Tally], rows: Rows) -> Sql:
    return engine.scratch("counts", _counts(engine, model, tallies, rows))


def _counts(
    engine: Engine, model: ModelSpec, tallies: Sequence[Tally], rows: Rows, vocabularies: Vocabularies = _NONE
) -> Sql:
    counted = [tally for tally in tallies if tally.form != "moments"]
    if not counted:
        return engine.sql("train/statistics:no_counts", rows.folded)
    keyed = [tally for tally in counted if tally.is_keyed]
    repeating = [tally for tally in keyed if tally.size <= shapes.MOST_REPEATING_VALUES]
    separate = repeating if shapes.count_separately(keyed, rows.small) else []
    strings = [] if separate else [tally for tally in repeating if model.holds_strings(tally)]
    apart = {tally.name for tally in separate + strings}
    return engine.sql(
        "train/counts",
        model=model,
        rows=rows.needed_by(counted),
        separate=separate,
        strings=strings,
        stacks=shapes.stacks_of([tally for tally in counted if tally.name not in apart]),
        vocabularies=vocabularies,
    )


def _moments(engine: Engine, model: ModelSpec, rows: Rows) -> Sql:
    tallies = [tally for tally in model.tallies if tally.form == "moments"]
    if not tallies:
        return engine.sql("train/statistics:no_moments", rows.folded)
    stacked = not shapes.count_separately(tallies, rows.small)
    return engine.sql("train/moments", model=model, rows=rows.needed_by(tallies), tallies=tallies, stacked=stacked)


def bounded(engine: Engine, model: ModelSpec, statistics: Statistics, vocabularies: Vocabularies = _NONE) -> Fitted:
    """The model with its tallies cut down to their limits, and their sizes on record."""
    limits = {tally.name: tally.limit for tally in model.tallies if tally.limit}
    totals = engine.run("train/statistics:totals", statistics.counts) if limits else []
    oversized = {name: total for name, size, total in totals if size > limits.get(name, size)}
    if oversized:
        with engine.step("Dropping rare values"):
            select = engine.sql("train/statistics:pruned", statistics.counts, [model.tally(name) for name in oversized])
            statistics = replace(statistics, counts=engine.scratch("counts", select))
    sizes = {name: size for name, *size in engine.run("train/statistics:sizes", statistics)}
    rows = sum(each.n for each in model.classes)
    cut = oversized | {name: vocabulary.total for name, vocabulary in vocabularies.items()}

    def measured(tally: Tally) -> Tally:
        values, total, nulls, seen_once = sizes.get(tally.name, (0, 0.0, 0.0, 0.0))
        if tally.pruned:  # what was dropped earlier is no longer known
            return replace(tally, size=values)
        whole = max(cut.get(tally.name, total), total)
        # Good and Turing: new data meets unseen values about as often as training met a value just once.
        unseen = min((whole - total + seen_once) / ((whole - nulls) or 1), 1.0)
        missing = tally.missing_share if tally.form in ("bag", "matrix") else 1 - (whole - nulls) / rows
        return replace(tally, size=values, pruned=tally.name in cut, missing_share=missing, unseen_share=unseen)

    return Fitted(replace(model, tallies=tuple(map(measured, model.tallies))), statistics)
