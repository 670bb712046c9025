"""Read rows into memory, the fastest way for each format."""

from importlib import import_module
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq


def read_frame(library: str, file: str) -> Any:
    """A Parquet file, as a user of arrow, pandas or polars would hold it."""
    return pq.read_table(file) if library == "arrow" else import_module(library).read_parquet(file)


def read_rows(file: str, frame: str | None = None) -> pa.Table:
    if frame:
        rows = read_frame(frame, file)
        return rows.to_arrow() if frame == "polars" else pa.table(rows)
    if file.endswith(".csv"):
        import pandas as pd

        return pa.table(pd.read_csv(file, engine="pyarrow", dtype_backend="pyarrow"))
    if file.endswith(".duckdb"):
        import duckdb

        with duckdb.connect(file, read_only=True) as connection:
            return connection.sql("FROM data").to_arrow_table()
    # Parquet holds categories as dictionary codes already, so their strings need never be built.
    categories = [field.name for field in pq.read_schema(file) if field.type == pa.string() and field.name != "text"]
    return pq.ParquetFile(file, read_dictionary=categories).read()
