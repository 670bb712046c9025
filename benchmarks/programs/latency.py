"""Time small calls in a warm process: MODE DATABASE ITS_TRAINING_ROWS FEW_ROWS."""

import shutil
import sys
import tempfile

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

import sqlnb
from benchmarks.programs.clock import print_warm_times
from benchmarks.programs.models import Peer


def main(folder: str, mode: str, database: str, training: str, few: str) -> None:
    rows = pq.read_table(few)
    row = rows.drop_columns("label").slice(0, 1).to_pylist()
    model, peer = sqlnb.load(db=database), Peer("mixed", "label").learn(pq.read_table(training))
    # A copy, because holding the model's own file open would spare the API from opening it.
    connection = duckdb.connect(shutil.copy(database, folder))
    connection.from_arrow(pa.Table.from_pylist(row)).create("one_row")
    calls = {
        "api-row": lambda: model.predict(row),
        "macro-row": lambda: connection.execute("FROM sqlnb.model_predict('one_row')").fetchall(),
        "scikit-row": lambda: peer.predict(pa.Table.from_pylist(row)),
        "api-train": lambda: sqlnb.train(rows, label="label", plain=mode == "plain"),
        "scikit-train": lambda: Peer("mixed", "label").learn(rows),
    }
    print_warm_times(calls, runs=9)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch, *sys.argv[1:])
