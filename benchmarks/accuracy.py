"""Accuracy and log loss on each NAME_train.parquet and NAME_test.parquet of a folder. The label is `label`."""

import argparse
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import sqlnb
from benchmarks.markdown import print_header, print_row
from benchmarks.programs.models import CHINESE, Peer

# Accuracy, and log loss or NaN for a method with no probabilities.
Result = tuple[float, float]
Method = Callable[[Path, Path], Result]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN", help="the names of the sets to run")
    parser.add_argument("--peers", action="store_true", help="add scikit-learn's methods")
    arguments = parser.parse_args()

    groups: dict[str, dict[str, tuple[Path, Path]]] = {"Table": {}, "Text": {}}
    for train in sorted(arguments.folder.glob("*_train.parquet")):
        name = train.name.removesuffix("_train.parquet")
        test = train.with_name(f"{name}_test.parquet")
        if test.exists() and any(fnmatch(name, pattern) for pattern in arguments.only):
            groups["Text" if is_text(train) else "Table"][name] = train, test
    if not any(groups.values()):
        parser.error(f"{arguments.folder} has no matching pair of NAME_train.parquet and NAME_test.parquet")

    ours = {"Prior": prior, "sqlnb --plain": partial(with_sqlnb, plain=True), "sqlnb": with_sqlnb}
    peers = {"Table": {"Logistic regression": "logistic"}, "Text": {"MultinomialNB": "words", "LinearSVC": "svm"}}
    for group, sets in groups.items():
        theirs = {title: partial(with_peer, method) for title, method in peers[group].items() if arguments.peers}
        if sets:
            show(group, sets, ours | theirs)


def is_text(file: Path) -> bool:
    columns = [field for field in pq.read_schema(file) if field.name not in ("id", "label")]
    return len(columns) == 1 and "string" in str(columns[0].type)


def show(group: str, sets: dict[str, tuple[Path, Path]], methods: dict[str, Method]) -> None:
    def cell(result: Result) -> str:
        return " / ".join(f"{figure:.3f}" for figure in result if not np.isnan(figure))

    print_header(f"{group}: accuracy / log loss", *methods)
    results = []
    for name, files in sets.items():
        results.append([method(*files) for method in methods.values()])
        print_row(name, *map(cell, results[-1]))
    print_row("**mean**", *map(cell, np.mean(results, axis=0)))
    print()


def prior(train: Path, test: Path) -> Result:
    classes, counts = np.unique(labels(train).to_pylist(), return_counts=True)
    truth = labels(test)
    return judged(truth, pa.array(classes), np.tile(counts / counts.sum(), (len(truth), 1)))


def with_sqlnb(train: Path, test: Path, *, plain: bool = False) -> Result:
    model = sqlnb.train(train, label="label", plain=plain)
    scored = model.predict(test, keep=["label"], proba=True)
    return judged(labels(test), pa.array(model.classes), np.column_stack(scored.columns[-len(model.classes) :]))


def with_peer(method: str, train: Path, test: Path) -> Result:
    rows = pq.read_table(train)
    if method != "logistic":
        text = rows.drop_columns("label").columns[-1]
        # Text without spaces has no words to count.
        if pc.mean(pc.match_substring_regex(text, CHINESE)).as_py() > 0.5:
            method = {"words": "characters", "svm": "characters-svm"}[method]
    peer = Peer(method, "label").learn(rows)
    accuracy, loss = judged(labels(test), peer.classes, peer.probabilities(peer.model.encode(pq.read_table(test))))
    return accuracy, np.nan if method.endswith("svm") else loss


def labels(file: Path) -> pa.ChunkedArray:
    return pq.read_table(file, columns=["label"])["label"].cast(pa.string())


def judged(truth: pa.ChunkedArray, classes: pa.Array, probabilities: np.ndarray) -> Result:
    index = pc.index_in(truth, classes.cast(pa.string())).fill_null(-1).to_numpy()
    given = np.where(index >= 0, probabilities[np.arange(len(index)), index], 0)
    # Clipped as scikit-learn's log_loss does.
    return np.mean(probabilities.argmax(axis=1) == index), -np.log(given.clip(np.finfo(float).eps)).mean()


if __name__ == "__main__":
    main()
