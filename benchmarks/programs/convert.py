"""Copy a Parquet file to CSV, to the table `data` of a DuckDB file, or to Parquet sorted by label: FILE COPY."""

import sys

import duckdb


def main(file: str, copy: str) -> None:
    connection = duckdb.connect(copy if copy.endswith(".duckdb") else ":memory:", config={"memory_limit": "2GB"})
    rows = connection.read_parquet(file)
    if copy.endswith(".duckdb"):
        rows.create("data")
    elif copy.endswith(".csv"):
        rows.write_csv(copy)
    else:
        rows.order("label, id").write_parquet(copy)
    connection.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
