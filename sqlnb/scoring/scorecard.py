"""A model laid out for scoring: which tallies are written into the query, and which are looked up in its counts."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import median
from typing import Any, ClassVar

from sqlnb import shapes
from sqlnb.alphabet import NULL_KEY, PAIR_SEPARATOR
from sqlnb.engines import Engine
from sqlnb.spec import Feature, Fitted, ModelSpec, Tally, measures_of

# Stands for any value that a part never had. No key holds it, since it is no valid Unicode.
_UNSEEN = "\ud800"
# Multiplying a square out loses as many digits as this has, which leaves a score right to 1e-10.
_MOST_CANCELLED = 1e5


@dataclass(frozen=True)
class Lookup:
    """A small keyed tally, as lists of literals."""

    tally: Tally
    # For each part, its keys.
    levels: list[list[str]]
    # For each measure and then each slot, the evidence at every place.
    weights: list[tuple[float, ...]]

    @property
    def strides(self) -> list[int]:
        return [math.prod(len(later) + 1 for later in self.levels[part + 1 :]) for part in range(len(self.levels))]


@dataclass(frozen=True)
class Normal:
    """A gaussian tally. By slot, its weighted log density is constant - scale * (x - mean)^2."""

    tally: Tally
    means: list[float]
    scales: list[float]
    constants: list[float]

    @cached_property
    def centre(self) -> float:
        return median(self.means)

    def coefficients(self, slot: int) -> tuple[float, float, float]:
        """Those of z^2, z and 1, where z is x - centre."""
        scale, offset = self.scales[slot], self.means[slot] - self.centre
        return -scale, 2 * scale * offset, self.constants[slot] - scale * offset * offset


@dataclass(frozen=True)
class Scorecard:
    ruled_out: ClassVar[float] = -math.inf

    model: ModelSpec
    shape: shapes.Shape
    # The counted features whose weight is not zero.
    features: list[Feature]
    measures: list[str]
    lookups: list[Lookup]
    normals: list[Normal]
    joined: list[Tally]
    stacks: list[list[Tally]]

    @property
    def slots(self) -> range:
        return range(len(self.model.classes))

    @cached_property
    def log_priors(self) -> list[float]:
        return [math.log(each.p) for each in self.model.classes]

    @cached_property
    def bases(self) -> list[float]:
        return [log_prior + each.offset for log_prior, each in zip(self.log_priors, self.model.classes, strict=True)]

    @cached_property
    def tallies(self) -> list[Tally]:
        """All that give evidence."""
        return [*self.model.tallies_of(self.features), *(normal.tally for normal in self.normals)]

    @cached_property
    def wide_tallies(self) -> list[Tally]:
        return [
            tally
            for tally in self.tallies
            if self.shape == "wide" and (tally.name in self.by_tally or tally in self.joined)
        ]

    @cached_property
    def by_tally(self) -> dict[str, Lookup | Normal]:
        written: list[Lookup | Normal] = [*self.lookups, *self.normals]
        return {each.tally.name: each for each in written}

    @cached_property
    def coefficients(self) -> list[list[float]]:
        """For each slot, those of all normals. A class so narrow and far out that they would lose digits has none."""
        return [
            [number for each in self.normals for number in each.coefficients(slot)]
            if sum(each.constants[slot] - each.coefficients(slot)[2] for each in self.normals) < _MOST_CANCELLED
            else []
            for slot in self.slots
        ]

    @property
    def stacks_normals(self) -> bool:
        return self.shape == "stacked" and bool(self.normals)

    @property
    def has_stacks(self) -> bool:
        return bool(self.stacks) or self.stacks_normals

    @property
    def joined_aliases(self) -> list[str]:
        return [f"sqlnb_weights_{self.model.tally_ids[tally.name]}" for tally in self.joined]

    @property
    def sum_aliases(self) -> list[str]:
        return [f"sqlnb_sums_{position}" for position in range(1, len(self.stacks) + 1)]

    @property
    def reason_openings(self) -> list[str]:
        """For each tally, what stands before the value in a reason."""
        return [
            tally.name + (" = " if _reads_as_equal(tally) else " has " if tally.form == "bag" else " ")
            for tally in self.model.tallies
        ]


def _reads_as_equal(tally: Tally) -> bool:
    return tally.form not in ("bag", "matrix") and (len(tally.parts) > 1 or tally.parts[0].edges is None)


def build_scorecard(engine: Engine, fitted: Fitted) -> Scorecard:
    model = fitted.spec
    sizes = {tally.name: tally.size for tally in model.tallies}
    features = [feature for feature in model.counted_features if feature.weight and sizes[feature.tally]]
    measures = measures_of(features)
    counted = model.tallies_of(features)
    normals = _normals(engine, fitted)
    shape = shapes.scoring_shape(model, [*counted, *(normal.tally for normal in normals)])
    small = _maybe_small([tally for tally in counted if tally.is_keyed and shape == "wide"])
    lookups = list(_lookups(engine, fitted, [each for each in features if each.tally in small], measures))
    written = {lookup.tally.name for lookup in lookups}
    joined = shapes.joined_tallies(model, shape, [tally for tally in counted if tally.name not in written])
    stacks = shapes.stacks_of([tally for tally in counted if tally.name not in written and tally not in joined])
    return Scorecard(model, shape, features, measures, lookups, normals, joined, stacks)


def _maybe_small(tallies: list[Tally]) -> set[str]:
    return {
        tally.name
        for tally in tallies
        if tally.size
        <= math.prod(shapes.MOST_INLINE_VALUES if part.edges is None else len(part.edges) + 2 for part in tally.parts)
    }


def _lookups(engine: Engine, fitted: Fitted, features: list[Feature], measures: list[str]) -> Iterator[Lookup]:
    if not features:
        return
    model = fitted.spec
    evidence: dict[int, dict[str, Any]] = defaultdict(dict)
    for tally_id, value, *weights in engine.run(
        "model/weights:of_counts", model, features, measures, fitted.statistics.counts
    ):
        evidence[tally_id][value] = weights
    unseen = [0.0] * (len(model.classes) * len(measures))
    for tally in model.tallies_of(features):
        known = evidence[model.tally_ids[tally.name]]
        levels = _levels(tally, list(known))
        if any(
            part.edges is None and len(keys) > shapes.MOST_INLINE_VALUES
            for part, keys in zip(tally.parts, levels, strict=True)
        ):
            continue
        places = product(*([*keys, _UNSEEN] for keys in levels))
        rows = [known.get(PAIR_SEPARATOR.join(keys), unseen) for keys in places]
        yield Lookup(tally, levels, list(zip(*rows, strict=True)))


def _levels(tally: Tally, keys: list[str]) -> list[list[str]]:
    """The keys of each part. A pair whose values hold the separator is cut in every way that could have made it."""
    found: list[set[str]] = [set(keys)] if len(tally.parts) == 1 else [set(), set()]
    for key in keys if len(tally.parts) > 1 else ():
        for cut in (at for at in range(len(key)) if key.startswith(PAIR_SEPARATOR, at)):
            found[0].add(key[:cut])
            found[1].add(key[cut + len(PAIR_SEPARATOR) :])
    return [
        sorted(each) if part.edges is None else [*part.ranges, NULL_KEY]
        for part, each in zip(tally.parts, found, strict=True)
    ]


def _normals(engine: Engine, fitted: Fitted) -> list[Normal]:
    model = fitted.spec
    weights = {
        feature.tally: feature.weight for feature in model.features if feature.kind == "gaussian" and feature.weight
    }
    if not weights:
        return []
    gaussians = engine.sql("model/weights:gaussians", model, fitted.statistics.moments)
    by_feature: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for name, key, *density in engine.run("model/weights:normals", gaussians):
        by_feature[name][key] = density
    normals = []
    for name, weight in weights.items():
        if name in by_feature:
            means, scales, constants = zip(*(by_feature[name][key] for key in model.class_keys), strict=True)
            tally = model.tally(name)
            normals.append(Normal(tally, list(means), [weight * x for x in scales], [weight * x for x in constants]))
    return normals
