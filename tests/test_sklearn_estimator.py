import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import sqlnb
from sqlnb.sklearn import NaiveBayesClassifier

ROWS = [
    ["red", 1.0],
    ["red", 2.0],
    [None, 1.5],
    ["blue", None],
    ["blue", 7.0],
    ["blue", 9.0],
    ["red", 8.0],
    [None, 6.0],
]
FRAME = pd.DataFrame(ROWS, columns=["colour", "size"])
Y = np.array(["small"] * 3 + ["large"] * 5)


def plain(**options):
    return NaiveBayesClassifier(plain=True, **options)


def measurements():
    y = np.repeat([2, 10, 33], 10)
    return np.random.default_rng(0).normal(size=(30, 3)) + np.log(y)[:, None], y


@parametrize_with_checks([NaiveBayesClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_numbers_agree_with_gaussian_nb():
    X, y = measurements()
    weights, priors = np.arange(1, 31) / 7, [0.5, 0.2, 0.3]
    ours = plain(priors=priors).fit(X, y, sample_weight=weights)
    theirs = GaussianNB(var_smoothing=0, priors=priors).fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)
    np.testing.assert_allclose(ours.predict_log_proba(X * 100), theirs.predict_log_proba(X * 100), atol=1e-6)


@pytest.mark.parametrize(
    "X", [FRAME, pl.DataFrame(ROWS, schema=["colour", "size"], orient="row"), ROWS, np.array(ROWS, dtype=object)]
)
def test_every_form_of_x_gives_the_model_of_train(X):
    scored = sqlnb.train(FRAME.assign(label=Y), plain=True).predict(FRAME, proba=True)
    expected = np.column_stack([scored["p_large"], scored["p_small"]])
    np.testing.assert_allclose(plain().fit(X, Y).predict_proba(X), expected)


@pytest.mark.parametrize("pair", [(True, False), (10, 9), (2.0, 1.0), ("a", "A"), ("a ", "a"), ("", "NA"), ("y", "no")])
def test_classes_keep_their_type(pair):
    y = np.where(Y == "small", *pair)
    fitted = plain().fit(FRAME, y)
    assert fitted.classes_.tolist() == sorted(pair)
    assert fitted.predict(FRAME).dtype == y.dtype
    assert fitted.predict(FRAME).tolist() == y.tolist()


@pytest.mark.parametrize("names", [("Label", "weight"), ("prediction", "probability"), ("p_small", "class")])
def test_any_column_name_is_a_feature(names):
    renamed = FRAME.set_axis(names, axis=1)
    expected = plain().fit(FRAME, Y).predict_proba(FRAME)
    np.testing.assert_allclose(plain().fit(renamed, Y).predict_proba(renamed), expected)


def test_batches_of_one_class_add_up_to_one_fit():
    X, y = measurements()
    batched = plain().partial_fit(X[:10], y[:10], classes=[2, 10, 33])
    assert batched.predict_proba(X[:1]).tolist() == [[1, 0, 0]]
    assert not batched.partial_fit(X[20:], y[20:]).predict_proba(X)[:, 1].any()
    batched.partial_fit(X[10:20], y[10:20]).partial_fit(X[10:20], y[10:20], sample_weight=np.full(10, 2))
    whole = plain().fit(X, y, sample_weight=np.where(y == 10, 3, 1))
    np.testing.assert_allclose(batched.predict_proba(X), whole.predict_proba(X), atol=1e-9)
    with pytest.raises(ValueError, match="not among the classes"):
        batched.partial_fit(X[:1], [4])


def test_a_pickle_of_the_default_mode_scores_alike_and_learns_on():
    fitted = NaiveBayesClassifier().fit(FRAME, Y)
    restored = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_allclose(restored.predict_proba(FRAME), fitted.predict_proba(FRAME))
    restored.partial_fit(FRAME, Y)
    assert (restored.model_.inspect().rows, fitted.model_.inspect().rows) == (16, 8)
    assert not hasattr(clone(restored), "model_")


def test_pipelines_and_searches():
    X, y = pd.concat([FRAME] * 2), np.tile(Y, 2)
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame[["colour"]]), plain(priors="uniform"))
    assert cross_val_score(pipeline, X, y, cv=2).tolist() == [0.75, 0.75]
    search = GridSearchCV(plain(ignore=["size"]), {"alpha": [1000, 0.5]}, cv=2, scoring="neg_log_loss").fit(X, y)
    assert search.best_params_ == {"alpha": 0.5}


def test_a_wrong_option_is_a_value_error():
    with pytest.raises(ValueError, match="alpha must be"):
        plain(alpha=-1).fit(FRAME, Y)
