"""sqlnb's commands, as a scikit-learn user would script them."""

import argparse
import pickle
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import sklearn

from benchmarks.programs.models import Peer
from benchmarks.programs.reading import read_rows


def train(method: str, source: str, out: str, label: str, frame: str | None = None) -> None:
    save(Peer(method, label).learn(read_rows(source, frame)), out)


def update(model: str, source: str, out: str) -> None:
    peer = load(model)
    peer.model.fit(*peer.encode(read_rows(source), learn=True), more=True)
    save(peer, out)


def predict(model: str, source: str, out: str, proba: bool = False, frame: str | None = None) -> None:
    pq.write_table(load(model).predict(read_rows(source, frame), proba), out, use_dictionary=["prediction"])


def in_place(model: str, database: str) -> None:
    import duckdb

    scored = load(model).predict(read_rows(database))
    with duckdb.connect(database) as connection:
        connection.register("scored", scored)
        connection.execute("""
            BEGIN;
            ALTER TABLE data ADD prediction VARCHAR;
            ALTER TABLE data ADD probability DOUBLE;
            UPDATE data SET prediction = s.prediction, probability = s.probability FROM scored s WHERE data.id = s.id;
            COMMIT""")


def evaluate(model: str, source: str) -> None:
    peer = load(model)
    x, y = peer.encode(read_rows(source))
    print_metrics(y, peer.probabilities(x))


def validate(method: str, source: str) -> None:
    from sklearn.model_selection import StratifiedKFold

    # Encoded once for all folds, which is quicker than a Pipeline and a little less strict.
    peer = Peer(method, "label")
    x, y = peer.encode(read_rows(source), learn=True)
    probabilities = np.empty((len(y), len(peer.classes)))
    for seen, held in StratifiedKFold(5, shuffle=True, random_state=0).split(y, y):
        peer.model.fit(tuple(matrix[seen] for matrix in x), y[seen])
        probabilities[held] = peer.probabilities(tuple(matrix[held] for matrix in x))
    print_metrics(y, probabilities)


def print_metrics(y: np.ndarray, probabilities: np.ndarray) -> None:
    from sklearn import metrics

    best = probabilities.argmax(axis=1)
    print(metrics.confusion_matrix(y, best), metrics.precision_recall_fscore_support(y, best), np.mean(y == best))
    print(metrics.log_loss(y, probabilities), metrics.brier_score_loss(y, probabilities))
    for index, column in enumerate(probabilities.T):
        print(metrics.roc_auc_score(y == index, column), metrics.average_precision_score(y == index, column))


def save(peer: Peer, file: str) -> None:
    Path(file).write_bytes(pickle.dumps(peer, pickle.HIGHEST_PROTOCOL))


def load(file: str) -> Peer:
    return pickle.loads(Path(file).read_bytes())


if __name__ == "__main__":
    commands = {
        each.__name__.replace("_", "-"): each for each in (train, update, predict, in_place, evaluate, validate)
    }
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("command", choices=commands)
    parser.add_argument("arguments", nargs="+")
    parser.add_argument("--label")
    parser.add_argument("--frame")
    parser.add_argument("--proba", action="store_true")
    options = vars(parser.parse_args())
    sklearn.set_config(assume_finite=True)
    commands[options.pop("command")](*options.pop("arguments"), **options)
