"""Choose the tokens to count ahead, where a column has far more than the model would keep."""

from dataclasses import dataclass

from sqlnb.engines import Engine
from sqlnb.spec import ModelSpec
from sqlnb.templates import Sql
from sqlnb.training.rows import Rows

# For each count that a tally may keep: the tokens that can still be counted outright, and those read to choose.
_COUNTABLE = 10
_READ = 5


@dataclass(frozen=True)
class Vocabulary:
    table: Sql
    # About what the tally's counts would add up to with every token.
    total: float


def choose_vocabularies(engine: Engine, model: ModelSpec, rows: Rows, sample: Sql) -> dict[str, Vocabulary]:
    chosen = {}
    for tally in model.tallies:
        if tally.form != "bag" or tally.limit is None:
            continue
        [(density,)] = engine.run("train/vocabulary:density", model, tally, sample)
        if (tokens := density * model.rows) > _COUNTABLE * tally.limit:
            with engine.step("Choosing words"):
                select = engine.sql(
                    "train/vocabulary:repeated", model, tally, rows.needed_by([tally]), _READ * tally.limit / tokens
                )
                chosen[tally.name] = Vocabulary(
                    engine.scratch("vocabulary", select), density * sum(each.n for each in model.classes)
                )
    return chosen
