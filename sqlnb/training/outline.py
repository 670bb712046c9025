"""Decide what a model reads and counts: its label, its inputs, and each one's kind."""

from dataclasses import replace
from itertools import pairwise

from sqlnb.columns import inference
from sqlnb.columns.profile import Profile, profile_columns
from sqlnb.engines import Engine
from sqlnb.errors import SqlnbError
from sqlnb.options import as_list
from sqlnb.relation import Column, Relation, fold_name
from sqlnb.spec import BAG_KINDS, MAX_COLUMNS, Input, ModelSpec, Reading
from sqlnb.training.kinds import Choice, build_features
from sqlnb.training.label import choose_label, label_candidates
from sqlnb.training.options import TrainOptions, check_options, forced_kinds, parse_priors

_MEASURED_KINDS = ("gaussian", "binned", "counts")


def outline_model(engine: Engine, relation: Relation, name: str, options: TrainOptions) -> ModelSpec:
    """A model with all but its classes, bins and weights."""
    check_options(options)
    forced = forced_kinds(relation, options)
    left_out = _set_aside(relation, options, forced)
    weight = relation.column(given, "--weight") if (given := options.get("weight")) is not None else None
    columns = [column for column in relation.columns if column.name not in left_out and column != weight]
    if len(columns) > MAX_COLUMNS + 10:
        raise _too_many_columns(len(columns) - 1)
    if not (candidates := label_candidates(relation, columns, options.get("label"))):
        raise SqlnbError("No column is left to be the label.")
    profiled = replace(relation, columns=tuple(dict.fromkeys([*columns, *candidates])))
    profiles = profile_columns(engine, profiled, [column.name for column in candidates])
    label = choose_label(engine, candidates, columns, profiles, given=options.get("label") is not None)
    left_out.pop(label.name, None)
    if label.name in forced and forced[label.name][1] == label.name:
        raise SqlnbError(f"{label.name!r} is the label, so it cannot be a feature too.")

    choices = []
    # In the order of their names, so that the order in the source makes no difference.
    for column in sorted(columns, key=lambda column: fold_name(column.name)):
        profile = profiles[column.name]
        if column.name == label.name:
            continue
        if column.name in forced:
            choices.append(_forced(column, profile, *forced[column.name]))
        elif reason := _reason_to_leave_out(engine, relation, column, profile):
            left_out[column.name] = reason
        else:
            choices.append(_inferred(column, profile, plain=options.get("plain", False)))
    if len(choices) > MAX_COLUMNS:
        raise _too_many_columns(len(choices))
    if not choices:
        reasons = "".join(f" {name!r} is left out: {reason}." for name, reason in list(left_out.items())[:3])
        raise SqlnbError(f"No column is left to learn from.{reasons} --feature COLUMN=KIND forces one in.")
    tallies, features = build_features(choices, options)
    return ModelSpec(
        name,
        label,
        options.get("plain", False),
        tuple(choice.input for choice in choices),
        tallies,
        features,
        weight_column=None if weight is None else weight.name,
        priors=parse_priors(options.get("priors")),
        left_out=left_out,
    )


def _too_many_columns(count: int) -> SqlnbError:
    return SqlnbError(f"There are {count:,} columns, and the limit is {MAX_COLUMNS:,}. Leave some out with --ignore.")


def _set_aside(relation: Relation, options: TrainOptions, forced: dict[str, tuple[str, str]]) -> dict[str, str]:
    scored = [column for column in relation.columns if column.scored] or _unrecorded_predictions(relation)
    left_out = {column.name: "an earlier prediction" for column in scored if column.name not in forced}
    if relation.names == ["text", "label", "path"] and "path" not in forced:
        left_out["path"] = "the file's path, which holds its label"
    for pattern in as_list(options.get("ignore")):
        left_out |= {column.name: "--ignore" for column in relation.matching(pattern, "--ignore")}
    return left_out


def _unrecorded_predictions(relation: Relation) -> list[Column]:
    """A CSV file or a view keeps no record of what sqlnb added, but the two names side by side tell."""
    for position, (first, second) in enumerate(pairwise(relation.names)):
        if first.endswith("prediction") and second == first.removesuffix("prediction") + "probability":
            following = tuple(replace(column, scored=True) for column in relation.columns[position:])
            return replace(relation, columns=following).earlier_outputs(first.removesuffix("prediction"))
    return []


def _reason_to_leave_out(engine: Engine, relation: Relation, column: Column, profile: Profile) -> str | None:
    if column.family == "other":
        return f"its type is {column.type.text.partition('(')[0]}"
    if not profile.filled or (column.untyped and not profile.present and profile.different > 1):
        return "it is empty"
    if profile.complete and profile.seen >= inference.FEWEST_ROWS_TO_JUDGE and profile.filled == 1:
        return "it has a value in only one row"
    reading = inference.infer_reading(column, profile)
    if reading == "string":
        inference.refuse_spoiled_column(column, profile)
    if not inference.looks_like_an_id(column, reading, profile):
        return None
    if reading == "string" and not profile.complete and not inference.named_like_an_id(column.name):
        # Values that are unique among the first rows may well repeat among millions.
        [(unique_share,)] = engine.run("columns/unique_share", source=relation.sql, column=column)
        if unique_share < 0.9:
            return None
    return "it identifies a row"


def _inferred(column: Column, profile: Profile, *, plain: bool) -> Choice:
    found = inference.infer_input(column, profile)
    if found.reading in ("number", "timestamp", "time"):
        return Choice(replace(found, measured=True), "gaussian" if plain else "binned")
    if found.reading == "list" or (found.reading == "string" and inference.is_prose(profile)):
        return Choice(found, "multinomial" if plain else "text", missing_share=profile.missing_share)
    return Choice(found, "categorical", size=profile.different)


def _forced(column: Column, profile: Profile, kind: str, pattern: str) -> Choice:
    reading = inference.infer_reading(column, profile)
    if column.family == "string":
        reading = _forced_reading(kind, reading, profile)
    fits: dict[str, tuple[Reading, ...]] = {
        "categorical": ("string", "boolean", "number", "timestamp", "time"),
        "gaussian": ("number", "timestamp", "time"),
        "binned": ("number", "timestamp", "time"),
        "counts": ("number",),
        "bernoulli": ("string", "list", "boolean", "number"),
    }
    if reading not in fits.get(kind, ("string", "list")):
        raise SqlnbError(f"Column {column.name!r} holds {reading} values, which cannot be {kind}. Choose another kind.")
    measured = kind in _MEASURED_KINDS or (kind == "bernoulli" and reading == "number")
    found: Input = replace(inference.infer_input(column, profile, reading), measured=measured)
    if kind == "categorical" and reading == "number" and column.untyped:
        found = replace(found, takes_words=True)
    if kind == "bernoulli" and reading == "boolean":
        found = replace(found, booleans=None)
    return Choice(found, kind, pattern, profile.missing_share)


def _forced_reading(kind: str, inferred: Reading, profile: Profile) -> Reading:
    """A text column is read as whatever its kind needs."""
    if kind in _MEASURED_KINDS and inferred not in ("timestamp", "time"):
        return "timestamp" if profile.dates > profile.numbers else "number"
    if kind == "bernoulli" and profile.numbers == profile.present > 0:
        return "number"
    if kind == "bernoulli" and inferred == "boolean":
        return inferred
    return "string" if kind in BAG_KINDS and inferred != "list" else inferred
