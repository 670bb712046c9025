"""Say when a source has far more missing or unseen values than training had, which usually means a changed file."""

import math

from sqlnb.errors import messages
from sqlnb.reading import bind, read_inputs
from sqlnb.relation import Relation
from sqlnb.scoring.query import Scorer
from sqlnb.shapes import MOST_WIDE_COLUMNS, stacks_of

_ROWS = 500
FEWEST_FOR_DRIFT = 10
_MOST_LINES = 5


def warn_of_drift(scorer: Scorer, relation: Relation, where: str | None = None) -> None:
    engine, model = scorer.engine, scorer.model
    tallies = [tally for tally in scorer.card.tallies if len(tally.parts) == 1][:MOST_WIDE_COLUMNS]
    if not tallies:
        return
    open_ended = [tally for tally in tallies if tally.form in ("keyed", "bag") and tally.parts[0].edges is None]
    inputs = read_inputs(engine.dialect, relation.sql, bind(model, tallies, relation), {}, where=where)
    counts = scorer.fitted.statistics.counts
    found = engine.run(
        "predict/drift",
        model=model,
        tallies=tallies,
        stacks=stacks_of(open_ended),
        inputs=inputs,
        counts=counts,
        limit=_ROWS,
    )
    lines = []
    for tally_id, rows, missing, terms, unseen in sorted(found):
        tally = model.tallies[tally_id]
        for what, count, among, usual in (
            ("missing in {:.0%} of the rows", missing, rows, tally.missing_share),
            (
                "new to the model in {:.0%} of its " + ("words" if tally.form == "bag" else "values"),
                unseen,
                terms,
                tally.unseen_share,
            ),
        ):
            if rows >= FEWEST_FOR_DRIFT and among and _is_far_above(float(count / among), usual, int(min(rows, among))):
                lines.append(
                    f"{tally.name!r} is {what.format(count / among)}, against {usual:.0%} in training. "
                    "Has the source changed?"
                )
    for line in lines[:_MOST_LINES]:
        messages.warning(line)
    if len(lines) > _MOST_LINES:
        messages.warning(f"The same goes for {len(lines) - _MOST_LINES} more.")


def _is_far_above(share: float, usual: float, trials: int) -> bool:
    chance = 3 * math.sqrt(max(usual * (1 - usual), 0.02) / trials)
    return share > usual + chance + min(max(usual, 0.1), 0.25)
