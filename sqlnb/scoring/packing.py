"""A model's counts as a JSON literal, for SQL that stands alone."""

from sqlnb.engines import Engine
from sqlnb.spec import Fitted, Tally
from sqlnb.templates import Dialect, Sql


class PackedCounts:
    """Megabytes of literal would be copied by every template that they pass through, so a marker stands in for them."""

    def __init__(self, engine: Engine, fitted: Fitted, dialect: Dialect, *, sorts_keys: bool = False) -> None:
        """Sorted keys make the same text each time, which takes too long to ask of every training."""
        self.dialect = dialect
        self._engine, self._fitted, self._sorts_keys = engine, fitted, sorts_keys
        self._lines: dict[int, list[str]] = {}
        self._markers: dict[Sql, list[int]] = {}

    def cells(self, tallies: list[Tally]) -> Sql:
        """What model/smoothing.sql's `cells` gives, without the table."""
        engine, model = self._engine, self._fitted.spec
        if new := [tally for tally in tallies if model.tally_ids[tally.name] not in self._lines]:
            stored = engine.sql("model/smoothing:cells", model, new, self._fitted.statistics.counts)
            for tally, slot, n, keys in sorted(engine.run("predict/query:packed", stored, self._sorts_keys)):
                self._lines.setdefault(tally, []).append(f'{{"tally":{tally},"slot":{slot},"n":{n!r},"keys":{keys}}}')
        marker = engine.scratch_name("counts")
        self._markers[marker] = [model.tally_ids[tally.name] for tally in tallies]
        return self.dialect.sql("dialect:unpack_counts", marker)

    def filled(self, sql: Sql) -> Sql:
        """The statement with the counts in place of their markers."""
        for marker in [marker for marker in self._markers if marker in sql]:
            lines = ",\n".join(line for tally in self._markers[marker] for line in self._lines[tally])
            sql = Sql(sql.replace(self.dialect.literal(marker), self.dialect.quote_text(f"[\n{lines}\n]")))
        return sql
