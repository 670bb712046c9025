"""From labelled rows to a fitted model: outline, classes, counts, and in the default mode bins and weights."""

from sqlnb.engines import Engine
from sqlnb.spec import Fitted, ModelSpec
from sqlnb.training.classes import count_classes, with_classes
from sqlnb.training.counting import bounded, count_statistics
from sqlnb.training.options import TrainOptions
from sqlnb.training.rows import Rows


def fit(engine: Engine, outline: ModelSpec, rows: Rows, options: TrainOptions) -> Fitted:
    model = with_classes(outline, *count_classes(engine, outline, rows))
    if not model.has_fixed_cuts:
        return bounded(engine, model, count_statistics(engine, model, rows))
    from sqlnb.training.tuning import fit_tuned  # only now, since NumPy and SciPy are slow to import

    return fit_tuned(engine, model, rows, options)
