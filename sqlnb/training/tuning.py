"""Training that makes choices: bins, and in the default mode pairs and weights. Counts come from all rows, and the
choices from a sample."""

from sqlnb.engines import Engine
from sqlnb.spec import Fitted, ModelSpec
from sqlnb.training.bins import histograms, with_bins
from sqlnb.training.counting import bounded, count_statistics
from sqlnb.training.options import TrainOptions
from sqlnb.training.rows import Rows
from sqlnb.training.sample import draw_sample
from sqlnb.training.vocabulary import choose_vocabularies


def fit_tuned(engine: Engine, model: ModelSpec, rows: Rows, options: TrainOptions) -> Fitted:
    sample = draw_sample(engine, model, rows)
    seen = histograms(engine, model, sample)
    model, gains = with_bins(model, seen)
    vocabularies = choose_vocabularies(engine, model, rows, sample.table)
    fitted = bounded(engine, model, count_statistics(engine, model, rows, vocabularies), vocabularies)
    if model.plain:
        return fitted
    from sqlnb.training.selection import Selection  # only now, since SciPy is slow to import

    with engine.step("Weighing"):
        return Selection(engine, fitted, rows, seen, gains).weighed(sample, options)
