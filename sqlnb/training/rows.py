"""Labelled rows, read in a model's types and ready to be counted."""

from dataclasses import dataclass, replace

from sqlnb.engines import Engine
from sqlnb.reading import bind, column_for, read_inputs, source_cell
from sqlnb.relation import Relation
from sqlnb.spec import Input, ModelSpec
from sqlnb.templates import Sql


@dataclass(frozen=True)
class Rows:
    # Its columns are sqlnb_label as the source has it, the inputs, and sqlnb_weight and sqlnb_fold if it has them.
    sql: Sql
    # The key of sqlnb_label.
    class_key: Sql
    weighted: bool
    folded: bool = False

    @property
    def total(self) -> Sql:
        """The aggregate that counts these rows."""
        return Sql("sum(sqlnb_weight)" if self.weighted else "count(*)")

    def kept(self, engine: Engine, purpose: str) -> "Rows":
        """The same rows in a scratch table."""
        return replace(self, sql=engine.sql("dialect:select_all", engine.scratch(purpose, self.sql)))


def labelled_rows(engine: Engine, model: ModelSpec, relation: Relation, extras: dict[Sql, Sql] | None = None) -> Rows:
    label = column_for(model.label.input, relation, "the label")
    columns = {Sql("sqlnb_label"): source_cell(engine.dialect, label), **(extras or {})}
    if model.weight_column is not None:
        weight = Input(model.weight_column, "number", measured=True)
        columns[Sql("sqlnb_weight")] = engine.sql(
            "read/values:weight", weight, column_for(weight, relation, "--weight")
        )
    rows = Rows(
        read_inputs(engine.dialect, relation.sql, bind(model, model.tallies, relation), columns),
        engine.sql("read/values:key", model.label.input, label, Sql("sqlnb_label")),
        weighted=model.weight_column is not None,
    )
    if not relation.costly:
        return rows
    with engine.step("Reading"):
        return rows.kept(engine, "rows")
