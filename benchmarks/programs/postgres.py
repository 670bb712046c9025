"""PostgreSQL through ADBC: load URL TABLE FILE, score URL TABLE METHOD INTO, or fetch URL TABLE FILE."""

import sys

import pyarrow as pa
import pyarrow.parquet as pq
from adbc_driver_postgresql.dbapi import Cursor, connect

from benchmarks.programs.models import Peer


def load(cursor: Cursor, table: str, file: str) -> None:
    cursor.adbc_ingest(table, pq.read_table(file), mode="replace")
    # Or the first reader would pay for setting the rows' hint bits, and for writing the load out.
    cursor.execute(f"VACUUM (FREEZE, ANALYZE) {table}")
    cursor.execute("CHECKPOINT")


def score(cursor: Cursor, table: str, method: str, into: str) -> None:
    """Train and score on one reading of the table, and write the predictions back."""
    rows = read(cursor, table)
    scored = Peer(method, "label").learn(rows).predict(rows)
    cursor.adbc_ingest(into, scored.set_column(1, "prediction", scored[1].cast(pa.string())), mode="replace")


def fetch(cursor: Cursor, table: str, file: str) -> None:
    pq.write_table(read(cursor, table).sort_by("id"), file)


def read(cursor: Cursor, table: str) -> pa.Table:
    cursor.execute(f"SELECT * FROM {table}")
    return cursor.fetch_arrow_table()


if __name__ == "__main__":
    with connect(sys.argv[2], autocommit=True) as connection, connection.cursor() as opened:
        {"load": load, "score": score, "fetch": fetch}[sys.argv[1]](opened, *sys.argv[3:])
