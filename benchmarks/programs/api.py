"""sqlnb's Python API on a frame: train LIBRARY SOURCE MODE DATABASE, or predict LIBRARY SOURCE DATABASE OUT."""

import sys

import sqlnb
from benchmarks.programs.reading import read_frame


def train(rows: object, mode: str, database: str) -> None:
    sqlnb.train(rows, label="label", plain=mode == "plain", db=database, name="model")


def predict(rows: object, database: str, out: str) -> None:
    sqlnb.load(db=database).predict(rows, keep=["id"], output=out)


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](read_frame(*sys.argv[2:4]), *sys.argv[4:])
