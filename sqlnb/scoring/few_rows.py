"""Score a few rows at a time, as a service does, without opening the database or planning the query again."""

import threading
from dataclasses import replace
from typing import Any

import pyarrow

from sqlnb.engines import Address
from sqlnb.engines.duckdb import DuckDBEngine, connect_in_memory
from sqlnb.reading import bind
from sqlnb.scoring.outputs import OutputOptions, output_columns, refuse_clashes
from sqlnb.scoring.query import Scorer
from sqlnb.sources.frames import open_frame
from sqlnb.templates import Sql

_MOST_STATEMENTS = 64


class FewRowsScorer:
    """Keeps a prepared statement for each set of column types and options, in a DuckDB of its own."""

    def __init__(self, stored: Scorer) -> None:
        self._engine = DuckDBEngine(Address(connect_in_memory(), {"threads": 1}), "read")
        self._scorer = Scorer(self._engine, stored.fitted, card=stored.card)
        self._weights = None
        if features := stored.card.features:
            uploaded = self._engine.upload("weights", stored.engine.arrow(stored.weights(features)))
            self._weights = self._engine.scratch("weights", self._engine.sql("dialect:select_all", uploaded))
        self._statements: dict[tuple[Any, str], tuple[Sql, list[str]] | None] = {}
        self._lock = threading.Lock()

    def score(self, rows: pyarrow.Table, options: OutputOptions) -> pyarrow.Table | None:
        """None if their cells cannot be passed as text."""
        key = (rows.schema.remove_metadata(), repr(options))
        with self._lock:
            if key not in self._statements and len(self._statements) < _MOST_STATEMENTS:
                self._statements[key] = self._prepare(rows, options)
            if (prepared := self._statements.get(key)) is None:
                return None
            name, columns = prepared
            cells = [[None if cell is None else str(cell) for cell in rows[column].to_pylist()] for column in columns]
            scored = self._engine.arrow(self._engine.sql("predict/prepared:execute", name, cells))
        return pyarrow.table([*rows.columns, *scored.columns], [*rows.column_names, *scored.column_names])

    def _prepare(self, rows: pyarrow.Table, options: OutputOptions) -> tuple[Sql, list[str]] | None:
        engine, scorer = self._engine, self._scorer
        relation = open_frame(engine, rows)
        outputs = output_columns(scorer.model, engine.dialect, options)
        refuse_clashes(list(relation.columns), outputs)
        columns = [each.column for each in bind(scorer.model, scorer.card.tallies, relation)]
        query = replace(scorer.plan(options), weights=self._weights)
        if not columns or any(each.family in ("list", "other") for each in columns):
            return None
        given = replace(relation, sql=engine.sql("predict/prepared:parameters", columns))
        select = scorer.select(scorer.reading(query, given, {}, ordered=True), [], outputs)
        name = engine.scratch_name("statement")
        engine.run("predict/prepared:prepare", name, select)
        return name, [column.name for column in columns]
