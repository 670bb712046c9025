"""Labelled rows, read in a model's types and ready to be counted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from sqlnb.engines import Engine
from sqlnb.reading import bind, column_for, read_inputs, source_cell
from sqlnb.relation import Relation
from sqlnb.spec import Input, ModelSpec, Tally
from sqlnb.templates import Sql


@dataclass(frozen=True)
class Rows:
    # Its columns are sqlnb_label as the source has it, the inputs, and sqlnb_weight and sqlnb_fold if it has them.
    sql: Sql
    # The key of sqlnb_label.
    class_key: Sql
    weighted: bool
    small: bool
    # Every scan parses the source or runs its query again.
    costly: bool
    folded: bool = False
    # Gives the same rows with the inputs of some tallies only, which is quicker to plan.
    narrowed: Callable[[Iterable[Tally]], Sql] | None = None

    def over(self, sql: Sql) -> "Rows":
        return replace(self, sql=sql, narrowed=None, costly=False)

    def needed_by(self, tallies: Iterable[Tally]) -> "Rows":
        return replace(self, sql=self.narrowed(tallies), narrowed=None) if self.narrowed else self

    @property
    def total(self) -> Sql:
        """The aggregate that counts these rows."""
        return Sql("sum(sqlnb_weight)" if self.weighted else "count(*)")

    def kept(self, engine: Engine, purpose: str) -> "Rows":
        """The same rows in a scratch table."""
        return self.over(engine.sql("dialect:select_all", engine.scratch(purpose, self.sql)))

    def for_many_scans(self, engine: Engine) -> "Rows":
        if not self.costly:
            return self
        with engine.step("Reading"):
            return self.kept(engine, "rows")


def labelled_rows(engine: Engine, model: ModelSpec, relation: Relation, extras: dict[Sql, Sql] | None = None) -> Rows:
    label = column_for(model.label.input, relation, "the label")
    columns = {Sql("sqlnb_label"): source_cell(engine.dialect, label), **(extras or {})}
    if model.weight_column is not None:
        weight = Input(model.weight_column, "number", measured=True)
        columns[Sql("sqlnb_weight")] = engine.sql(
            "read/values:weight", weight, column_for(weight, relation, "--weight")
        )

    def select(tallies: Iterable[Tally]) -> Sql:
        return read_inputs(engine.dialect, relation.sql, bind(model, tallies, relation), columns)

    class_key = engine.sql("read/values:key", model.label.input, label, Sql("sqlnb_label"))
    is_weighted = model.weight_column is not None
    return Rows(select(model.tallies), class_key, is_weighted, relation.small, relation.costly, narrowed=select)
