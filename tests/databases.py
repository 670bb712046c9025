"""One small interface to each engine, so that one suite runs on all of them."""

import itertools

import duckdb
import pyarrow as pa

import sqlnb

_NUMBERS = itertools.count()


class Database:
    """A subclass has `db` and `dialect`, and the methods `create(name, arrow_table)` and `query(sql)`."""

    def table(self, data, name=None):
        """Store columns (a dict), rows (a list of dicts) or an Arrow table, and return the table's name."""
        name = name or f"rows_{next(_NUMBERS)}"
        self.create(name, pa.Table.from_pylist(data) if isinstance(data, list) else pa.table(data))
        return name

    def train(self, data, **options):
        return sqlnb.train(self.table(data), db=self.db, **{"name": "m", "replace": True, **options})

    def predict(self, model, data, **options):
        """The scored rows as dicts, in the order given, which not every engine keeps by itself."""
        table = pa.Table.from_pylist(data) if isinstance(data, list) else pa.table(data)
        numbered = table.append_column("row_order", pa.array(range(len(table))))
        return model.predict(self.table(numbered), **options).sort_by("row_order").drop_columns("row_order").to_pylist()


class DuckDBDatabase(Database):
    dialect = "duckdb"

    def __init__(self, path):
        self.db = path

    def create(self, name, table):
        with duckdb.connect(self.db, config={"storage_compatibility_version": "v1.4.0"}) as connection:
            connection.from_arrow(table).create(name)

    def query(self, sql):
        with duckdb.connect(self.db) as connection:
            result = connection.sql(sql)
            return result and result.to_arrow_table().to_pylist()
