"""Keyword options, which travel as TypedDicts from the command line to where they are used."""

from collections.abc import Mapping, Sequence
from typing import TypeVar, cast

T = TypeVar("T")

DEFAULT_DB = "models.duckdb"


def pick(group: type[T], options: Mapping[str, object]) -> T:
    """The options that belong to one group."""
    return cast(T, {name: value for name, value in options.items() if name in group.__annotations__})


def refuse_unknown(group: type, options: Mapping[str, object]) -> None:
    """Python does not check the keywords that a TypedDict describes."""
    if unknown := options.keys() - group.__annotations__.keys():
        raise TypeError(f"unexpected option {min(unknown)!r}; the options are {', '.join(group.__annotations__)}")


def as_list(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
