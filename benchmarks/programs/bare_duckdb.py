"""Score with DuckDB alone: macro DATABASE SOURCE OUT, or export SQL_FILE SOURCE OUT."""

import sys
from pathlib import Path

import duckdb


def main(way: str, model: str, source: str, out: str) -> None:
    if way == "macro":
        connection, select = duckdb.connect(model, read_only=True), f"FROM sqlnb.model_predict('{source}')"
    else:
        connection, select = duckdb.connect(), Path(model).read_text().rstrip().removesuffix(";")
        connection.execute(f"CREATE VIEW data AS FROM '{source}'")
    connection.execute(f"COPY (SELECT id, prediction, probability FROM ({select}\n)) TO '{out}'")


if __name__ == "__main__":
    main(*sys.argv[1:])
