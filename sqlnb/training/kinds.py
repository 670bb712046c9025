"""What each kind counts, and the features that weigh those counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlnb.errors import SqlnbError
from sqlnb.spec import BAG_KINDS, Feature, Input, Part, Tally
from sqlnb.training.options import TrainOptions

# The most counts, one for a value in a class, that the default mode keeps of a column of categories or of text.
MOST_VALUE_COUNTS = 500_000
MOST_TOKEN_COUNTS = 2_000_000

# The default mode's evidence for each group of tokens: its name, kind, formula and alpha.
_TEXT_EVIDENCE = (
    ("sharp", "presence", "shared", 0.03),
    ("smooth", "presence", "shared", 1.0),
    ("complement", "complement", "shared_complement", 1.0),
)


@dataclass(frozen=True)
class Choice:
    input: Input
    # One of KINDS, or "text" for the default mode's set of features.
    kind: str
    # The --feature pattern that named it. Columns of one pattern make one count matrix.
    pattern: str | None = None
    missing_share: float = 0.0
    # The different values in its first rows.
    size: int = 0


def build_features(choices: Sequence[Choice], options: TrainOptions) -> tuple[tuple[Tally, ...], tuple[Feature, ...]]:
    counts = [(position, choice) for position, choice in enumerate(choices) if choice.kind == "counts"]
    tallies: list[Tally] = []
    features: list[Feature] = []
    for position, choice in enumerate(choices):
        if choice.kind != "counts":
            tallies.append(_tally(choice, Part(position), options))
            features.extend(_features(choice, tallies[-1], options))
    # Columns that were named one by one make one matrix between them.
    matrices: dict[str, list[Part]] = {}
    for position, choice in counts:
        is_pattern = sum(other.pattern == choice.pattern for _, other in counts) > 1
        matrices.setdefault(str(choice.pattern) if is_pattern else "counts", []).append(Part(position))
    for pattern, parts in matrices.items():
        name = unused_name(pattern, {tally.name for tally in tallies})
        tallies.append(Tally(name, "matrix", tuple(parts)))
        features.append(Feature(name, "counts", name, alpha_or(1.0, options)))
    return tuple(tallies), tuple(features)


def unused_name(name: str, taken: set[str]) -> str:
    return unused_name(name + "_", taken) if name in taken else name


def alpha_or(default: float, options: TrainOptions) -> float:
    return default if (alpha := options.get("alpha")) is None else float(alpha)


def _tally(choice: Choice, part: Part, options: TrainOptions) -> Tally:
    name, kind, plain = choice.input.name, choice.kind, options.get("plain", False)
    if kind == "gaussian":
        return Tally(name, "moments", (part,))
    if kind == "bernoulli" and choice.input.reading in ("number", "boolean"):
        return Tally(name, "flag", (part,))
    if kind not in (*BAG_KINDS, "text"):
        binned = Part(part.input, edges=()) if kind == "binned" else part
        limit = None if plain else MOST_VALUE_COUNTS
        return Tally(name, "keyed", (binned,), counts_null=not plain, limit=limit, size=choice.size)
    is_list = choice.input.reading == "list"
    return Tally(
        name,
        "bag",
        (part,),
        ngrams=1 if is_list else options.get("ngrams") or (1 if plain else 2),
        min_token_length=options.get("min_token_length") or (2 if plain else 1),
        once_a_row=kind in ("presence", "bernoulli", "text"),
        counts_rows=kind == "bernoulli",
        marks_ends=kind == "text" and not is_list,
        damped=not plain and kind != "bernoulli",
        limit=None if plain else MOST_TOKEN_COUNTS,
        missing_share=choice.missing_share,
    )


def _features(choice: Choice, tally: Tally, options: TrainOptions) -> Iterator[Feature]:
    if choice.kind == "text":
        yield from _text_features(tally, options)
        return
    if choice.kind == "complement" and options.get("alpha") == 0:
        raise SqlnbError("The complement kind needs --alpha above 0.")
    formula = "laplace"
    if tally.form == "bag" and choice.kind in ("bernoulli", "complement"):
        formula = choice.kind
    elif tally.form == "keyed" and not options.get("plain"):
        formula = "shared"
    yield Feature(tally.name, choice.kind, tally.name, alpha_or(1.0, options), formula=formula)


def _text_features(tally: Tally, options: TrainOptions) -> Iterator[Feature]:
    alpha = options.get("alpha")
    evidence = _TEXT_EVIDENCE if alpha is None else _TEXT_EVIDENCE[1:] if alpha else _TEXT_EVIDENCE[1:2]
    for scope in ("words", "pairs", "start", "end") if tally.marks_ends else ("",):
        for name, kind, formula, default_alpha in evidence:
            title = f"{tally.name}: {scope or 'items'}, {name}"
            yield Feature(title, kind, tally.name, alpha_or(default_alpha, options), formula=formula, scope=scope)
