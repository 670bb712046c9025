"""Write seeded rows to Parquet, a row group at a time: KIND ROWS SEED FILE.

The seed picks the rows. The population that they come from is the same for every seed.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.random import Generator, default_rng

Columns = dict[str, object]
TABLE_VALUES = (2, 3, 5, 10, 20, 50, 200, 1000, 5000, 20_000)
# How often a word is followed by each mark.
MARKS = {"": 0.83, ",": 0.06, ".": 0.06, "'s": 0.015, "?": 0.01, "!": 0.01, ":": 0.005, ")": 0.005, ".\n": 0.005}


@cache
def zipf_shares(values: int) -> np.ndarray:
    shares = np.cumsum(1 / np.arange(1, values + 1))
    return shares / shares[-1]


def zipf(random: Generator, values: int, size: int) -> np.ndarray:
    return np.searchsorted(zipf_shares(values), random.random(size))


def leaning(random: Generator, values: int, shift: np.ndarray, share: float) -> np.ndarray:
    """Zipf ranks, of which a share is shifted by the row's class."""
    return (zipf(random, values, len(shift)) + shift * (random.random(len(shift)) < share)) % values


def named(prefix: str, numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def table(
    random: Generator, size: int, values: Sequence[int] = TABLE_VALUES, doubles: int = 10, classes: int = 3
) -> Columns:
    label = zipf(random, classes, size)
    columns: Columns = {f"c{j}": named(f"v{j}_", leaning(random, n, label, 0.2)) for j, n in enumerate(values)}
    means = default_rng(0).normal(scale=min(0.3, doubles**-0.5), size=(doubles, classes))
    # Real columns are correlated, skewed and of many scales.
    common = random.normal(size=size)
    for j in range(doubles):
        x = random.normal(size=size) + 0.5 * common + means[j, label]
        columns[f"x{j}"] = (np.exp(x / 2) if j % 3 == 2 else x) * 10.0 ** (j % 4)
    return columns | {"label": named("k", label)}


def distinct(random: Generator, size: int, rows: int) -> Columns:
    """Each customer has two rows on average, as in a table of orders."""
    customers = random.integers(0, rows * 5 // 8, size)
    return {"customer": named("u", customers)} | table(random, size, (5, 200), 2)


@cache
def vocabulary(chinese: bool) -> pa.Array:
    """100,000 words, the frequent ones shorter."""
    random, words = default_rng(0), dict[str, None]()
    first, letters = (0x4E00, 5000) if chinese else (ord("a"), 26)
    while len(words) < 100_000:
        length = random.integers(1, 4) if chinese else 1 + random.poisson(0.6 * np.log(len(words) + 2))
        words["".join(map(chr, first + zipf(random, letters, length)))] = None
    return pa.array(list(words))


def text(random: Generator, size: int, words: int = 40, style: str = "bare", classes: int = 4) -> Columns:
    label = random.integers(0, classes, size)
    lengths = 1 + random.poisson(random.gamma(4, (words - 1) / 4, size))
    known = vocabulary(style == "chinese")
    tokens = known.take(leaning(random, len(known), 7 * np.repeat(label, lengths), 0.1))
    if style == "prose":
        marks = random.choice(len(MARKS), len(tokens), p=list(MARKS.values()))
        starts = np.roll(np.array([mark[:1] in (".", "?", "!") for mark in MARKS])[marks], 1)
        tokens = pc.if_else(starts | (random.random(len(tokens)) < 0.05), pc.utf8_capitalize(tokens), tokens)
        tokens = pc.binary_join_element_wise(tokens, pa.array(list(MARKS)).take(marks), "")
    elif style == "chinese":
        marks = random.choice(3, len(tokens), p=[0.85, 0.1, 0.05])
        tokens = pc.binary_join_element_wise(tokens, pa.array(["", "，", "。"]).take(marks), "")
    documents = pa.ListArray.from_arrays(np.r_[0, np.cumsum(lengths)].astype(np.int32), tokens)
    return {"text": pc.binary_join(documents, "" if style == "chinese" else " "), "label": named("k", label)}


def kinds(rows: int) -> dict[str, tuple[Callable[[Generator, int], Columns], int]]:
    """For each kind, what makes a row group and how many rows that has."""
    return {
        "table": (table, 122_880),
        "telco": (partial(table, values=[2] * 6 + [3] * 9 + [4], doubles=3, classes=2), 122_880),
        "wide": (partial(table, values=[2, 5, 10, 50] * 250, doubles=1000), 10_000),
        "classes": (partial(table, classes=1000), 122_880),
        "distinct": (partial(distinct, rows=rows), 122_880),
        "text": (text, 61_440),
        "topics": (partial(text, words=12, classes=1000), 61_440),
        "prose": (partial(text, style="prose"), 61_440),
        "long": (partial(text, words=1000, style="prose", classes=20), 4096),
        "chinese": (partial(text, words=20, style="chinese"), 61_440),
    }


def main(kind: str, rows: int, seed: int, file: str) -> None:
    (make, group), random = kinds(rows)[kind], default_rng(seed)
    ids = (np.arange(start, min(start + group, rows)) for start in range(0, rows, group))
    groups = (pa.table({"id": each, **make(random, len(each))}) for each in ids)
    first = next(groups)
    with pq.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for each in groups:
            writer.write_table(each)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
