"""Match a model's inputs to a source's columns, and read them in the model's own types."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from sqlnb.errors import SqlnbError
from sqlnb.relation import Column, Relation, listed
from sqlnb.spec import MAX_COLUMNS, Input, ModelSpec, Tally
from sqlnb.templates import Dialect, Sql


@dataclass(frozen=True)
class Bound:
    id: int
    input: Input
    column: Column


def bind(model: ModelSpec, tallies: Iterable[Tally], relation: Relation | None) -> list[Bound]:
    """The inputs that the tallies need, in `relation` or, without one, in a table that is named later."""
    needed = {id_: model.inputs[id_] for id_ in sorted({part.input for tally in tallies for part in tally.parts})}
    if relation is None:
        return [Bound(id_, each, Column(each.name, Sql(), "unknown")) for id_, each in needed.items()]
    if absent := [each.name for each in needed.values() if relation.find(each.name) is None]:
        raise SqlnbError(
            f"The model {model.name!r} needs the column{'s' * (len(absent) > 1)} {listed(absent)}, which the source "
            f"lacks. Add or rename {'them' if absent[1:] else 'it'}; the source has {listed(relation.names, 8)}."
        )
    return [Bound(id_, each, column_for(each, relation, "the model")) for id_, each in needed.items()]


def column_for(wanted: Input, relation: Relation, purpose: str) -> Column:
    column = relation.column(wanted.name, purpose)
    if column.notation.doubt and wanted.reading in ("number", "timestamp", "time"):
        raise SqlnbError(column.notation.doubt)
    return column


def read_inputs(
    dialect: Dialect,
    source: Sql,
    bound: list[Bound],
    extras: Mapping[Sql, Sql],
    *,
    where: str | None = None,
    star: bool = False,
) -> Sql:
    """The inputs, beside the `extras` (names and their SQL over sqlnb_source) and, with `star`, all columns."""
    condition = None if where is None else Sql.verbatim(where)
    inputs = {each.id: _read(dialect, each.input, each.column) for each in bound}
    return dialect.sql("read/inputs", source=source, inputs=inputs, extras=extras, where=condition, star=star)


@lru_cache(maxsize=2 * MAX_COLUMNS)
def _read(dialect: Dialect, wanted: Input, column: Column) -> Sql:
    """Several statements read each column, and a wide table has thousands."""
    return dialect.sql("read/values:read", wanted, column)


def source_cell(dialect: Dialect, column: Column) -> Sql:
    return dialect.sql("read/values:source_cell", column)
