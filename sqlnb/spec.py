"""What a model is, apart from its counts: inputs are read, tallies count them, and features weigh the counts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

from sqlnb.relation import Family
from sqlnb.templates import Sql

MAX_COLUMNS = 2_000
MAX_CLASSES = 2_000

Reading = Literal["string", "boolean", "number", "timestamp", "time", "list"]
# keyed: one value a row. flag: 0 or 1. bag: tokens. matrix: a column for each token. moments: n, mean and M2.
Form = Literal["keyed", "flag", "bag", "matrix", "moments"]

BAG_KINDS = ("multinomial", "presence", "bernoulli", "complement")
KINDS = ("categorical", "gaussian", "binned", *BAG_KINDS, "counts")


@dataclass(frozen=True)
class Input:
    """A source column, and how it is read whatever its type in the source at hand."""

    name: str
    reading: Reading
    # Read as a double rather than as a key.
    measured: bool = False
    # How true and false are spelled in its keys, if its values are such a pair.
    booleans: tuple[str, str] | None = None
    # A string column whose values were all numbers, so that a numeric column can stand in for it.
    numeric: bool = False
    # Categories that were numbers in a text file's first rows. A word or a code such as 007 may yet come.
    takes_words: bool = False
    missing_words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Part:
    """One input of a tally. With edges it is cut into bins: bin i holds edges[i-1] <= x < edges[i]."""

    input: int
    edges: tuple[float, ...] | None = None
    # The edges as people read them.
    marks: tuple[str, ...] = ()

    @cached_property
    def ranges(self) -> list[str]:
        """The key of each bin."""
        inner = [f"[{lower}, {upper})" for lower, upper in pairwise(self.marks)]
        return [f"< {self.marks[0]}", *inner, f">= {self.marks[-1]}"] if self.marks else ["any"]


@dataclass(frozen=True)
class Tally:
    """Something that training counts by class. Several features may weigh one tally."""

    name: str
    form: Form
    parts: tuple[Part, ...]
    counts_null: bool = False
    # The rest describes a bag.
    ngrams: int = 1
    min_token_length: int = 1
    once_a_row: bool = False
    counts_rows: bool = False
    marks_ends: bool = False
    # Its evidence is divided by sqrt(tokens + 1).
    damped: bool = False
    # The most counts that it keeps, and whether it ever had more.
    limit: int | None = None
    pruned: bool = False
    # How many values it has now, or before counting in the first rows.
    size: int = 0
    # The share of rows that lack it, and of new values or tokens that can be expected to be unseen.
    missing_share: float = 0.0
    unseen_share: float = 0.0

    @property
    def is_keyed(self) -> bool:
        return self.form in ("keyed", "flag")

    @property
    def is_binned(self) -> bool:
        return len(self.parts) == 1 and self.parts[0].edges is not None


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str
    tally: str
    alpha: float = 1.0
    weight: float = 1.0
    # A formula of sql/model/formulas.sql.
    formula: str = "laplace"
    # The group of the tally's tokens that it covers; empty for all.
    scope: str = ""


def measures_of(features: Iterable[Feature]) -> list[str]:
    """What scoring adds up. Without smoothing it must count the zero factors too."""
    return ["log", "zeros"] if any(feature.alpha == 0 for feature in features) else ["log"]


@dataclass(frozen=True)
class Class:
    key: str
    n: float
    p: float
    offset: float = 0.0


@dataclass(frozen=True)
class Label:
    input: Input
    family: Family
    # Its type where it was trained, which holds only in that dialect.
    type: str
    dialect: str

    @property
    def name(self) -> str:
        return self.input.name


@dataclass(frozen=True)
class ModelSpec:
    name: str
    label: Label
    plain: bool
    inputs: tuple[Input, ...]
    tallies: tuple[Tally, ...]
    features: tuple[Feature, ...]
    # In sort order. A class's position here is its slot in the SQL.
    classes: tuple[Class, ...] = ()
    rows: int = 0
    # In UTC.
    trained_at: str = ""
    weight_column: str | None = None
    priors: str | dict[str, float] | None = None
    # Columns that are not features, each with the reason.
    left_out: dict[str, str] = field(default_factory=dict)
    # The source and options that made it. None once it has been updated, or if the source had no name.
    recipe: dict[str, Any] | None = None

    @cached_property
    def tally_ids(self) -> dict[str, int]:
        return {tally.name: position for position, tally in enumerate(self.tallies)}

    @property
    def counted_features(self) -> list[Feature]:
        return [feature for feature in self.features if feature.kind != "gaussian"]

    def tally(self, name: str) -> Tally:
        return self.tallies[self.tally_ids[name]]

    def tallies_of(self, features: Iterable[Feature]) -> list[Tally]:
        return [self.tally(name) for name in dict.fromkeys(feature.tally for feature in features)]

    def ids_of(self, tallies: Iterable[Tally]) -> list[int]:
        return [self.tally_ids[tally.name] for tally in tallies]

    def holds_strings(self, tally: Tally) -> bool:
        """Whether its keys are the cells of one string column."""
        return tally.is_keyed and len(tally.parts) == 1 and self.inputs[tally.parts[0].input].reading == "string"

    def columns_of(self, tally: Tally) -> list[str]:
        return [self.inputs[part.input].name for part in tally.parts]

    def fixed_values(self, tallies: Iterable[Tally]) -> list[tuple[int, str]]:
        """The values that a tally has even if training never counted them, each with the tally's number."""
        return [
            (self.tally_ids[tally.name], value)
            for tally in tallies
            for value in {"flag": ["true", "false"], "matrix": self.columns_of(tally)}.get(tally.form, [])
        ]

    @cached_property
    def class_keys(self) -> list[str]:
        return [each.key for each in self.classes]

    @property
    def class_shares(self) -> list[float]:
        rows = sum(each.n for each in self.classes)
        return [each.n / rows for each in self.classes]

    @property
    def majority(self) -> str:
        return max(self.classes, key=lambda each: each.n).key

    @property
    def mode(self) -> str:
        return "plain" if self.plain else "default"

    @property
    def has_fixed_cuts(self) -> bool:
        """Whether training made choices from the data, which later counts cannot revise."""
        return not self.plain or any(part.edges is not None for tally in self.tallies for part in tally.parts)


@dataclass(frozen=True)
class Statistics:
    """The names of the two tables that hold a model's additive statistics."""

    # feature, value, class, n
    counts: Sql
    # feature, class, n, mean, m2
    moments: Sql


@dataclass(frozen=True)
class Fitted:
    spec: ModelSpec
    statistics: Statistics
