"""Pick the shape of the SQL from the size of the model. Every shape gives the same answer."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

from sqlnb.spec import ModelSpec, Tally

# wide: an expression or a join for each column, and a column for each class. Fastest, but slow to plan when large.
# stacked: columns become rows and meet the model in one join; still a column for each class.
# long: the classes are the items of a list, and a stack joins only the counts that are not zero.
Shape = Literal["wide", "stacked", "long"]

MOST_WIDE_COLUMNS = 128
MOST_WIDE_TERMS = 2_500
MOST_CLASS_COLUMNS = 128
MOST_DENSE_WEIGHTS = 40_000_000
# The long shape holds classes in blocks of about this many, so with fewer it saves nothing.
MOST_DENSE_CLASSES = 25
# A lookup by position in a list beats a join up to about this many values.
MOST_INLINE_VALUES = 64
MOST_JOINS = 24
# With more classes, an inner product adds up their gaussians sooner.
MOST_WRITTEN_OUT_CLASSES = 4
# With more values, cleaning every cell is quicker than grouping twice, before and after cleaning.
MOST_REPEATING_VALUES = 4_000


def count_separately(tallies: Sequence[Tally], few_rows: bool) -> bool:
    """Whether each tally gets a GROUP BY or aggregates of its own, which runs faster than a stack but plans slower."""
    return len(tallies) <= MOST_WIDE_COLUMNS and not few_rows


def scoring_shape(model: ModelSpec, tallies: Sequence[Tally]) -> Shape:
    classes = len(model.classes)
    is_sparse = sum(tally.size for tally in tallies) * classes > MOST_DENSE_WEIGHTS
    if classes > (MOST_DENSE_CLASSES if is_sparse else MOST_CLASS_COLUMNS):
        return "long"
    return "wide" if len(tallies) <= MOST_WIDE_COLUMNS and len(tallies) * classes <= MOST_WIDE_TERMS else "stacked"


def joined_tallies(model: ModelSpec, shape: Shape, tallies: Sequence[Tally]) -> list[Tally]:
    """Those that get a join of their own, with a weight for every value and class."""
    keyed = sorted((tally for tally in tallies if tally.is_keyed and shape != "stacked"), key=lambda tally: tally.size)
    weights = accumulate(tally.size * len(model.classes) for tally in keyed[:MOST_JOINS])
    return [
        tally for tally, total in zip(keyed, weights, strict=False) if shape == "wide" or total <= MOST_DENSE_WEIGHTS
    ]


def stacks_of(tallies: Sequence[Tally]) -> list[list[Tally]]:
    """Group tallies as read/terms.sql takes them: the keyed ones together, and each bag or matrix alone."""
    keyed = [tally for tally in tallies if tally.is_keyed]
    return [keyed] * bool(keyed) + [[tally] for tally in tallies if tally.form in ("bag", "matrix")]
