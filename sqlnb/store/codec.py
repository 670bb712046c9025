"""A model's spec as the rows of its stored tables, and back."""

import json
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from sqlnb.alphabet import NULL_KEY, TOKENISER_VERSION
from sqlnb.spec import Class, Feature, Input, Label, ModelSpec, Part, Tally

FORMAT_VERSION = 1

_SETTINGS = ("label", "inputs", "tallies", "weight_column", "priors", "left_out", "recipe")


def encode_settings(model: ModelSpec) -> str:
    """All that the tables of features and priors do not hold."""
    settings = {name: getattr(model, name) for name in _SETTINGS}
    return json.dumps(settings | {"tokeniser_version": TOKENISER_VERSION, "null_key": NULL_KEY}, default=_plain)


def _plain(value: object) -> dict[str, Any]:
    if not is_dataclass(value):
        raise TypeError(f"{value!r} cannot be stored")
    return {field.name: getattr(value, field.name) for field in fields(value)}


def decode(
    name: str,
    mode: str,
    rows: int,
    trained_at: str,
    encoded: str,
    features: Sequence[Sequence[Any]],
    priors: Sequence[Sequence[Any]],
) -> ModelSpec:
    settings = json.loads(encoded)
    return ModelSpec(
        name,
        Label(**settings["label"] | {"input": Input(**_with_tuples(settings["label"]["input"]))}),
        mode == "plain",
        tuple(Input(**_with_tuples(each)) for each in settings["inputs"]),
        tuple(
            Tally(**each | {"parts": tuple(Part(**_with_tuples(part)) for part in each["parts"])})
            for each in settings["tallies"]
        ),
        tuple(Feature(*row) for row in features),
        tuple(Class(*row) for row in priors),
        rows,
        trained_at,
        settings["weight_column"],
        settings["priors"],
        settings["left_out"],
        settings["recipe"],
    )


def _with_tuples(record: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in record.items()}
