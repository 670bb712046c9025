"""Put a scoring query together from a scorecard and a source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlnb.engines import Engine
from sqlnb.errors import SqlnbError
from sqlnb.options import as_list
from sqlnb.reading import bind, read_inputs, source_cell
from sqlnb.relation import Column, Relation
from sqlnb.scoring.batches import in_batches
from sqlnb.scoring.outputs import Output, OutputOptions, positive_slot, refuse_clashes
from sqlnb.scoring.packing import PackedCounts
from sqlnb.scoring.scorecard import Scorecard, build_scorecard
from sqlnb.shapes import MOST_WRITTEN_OUT_CLASSES, stacks_of
from sqlnb.spec import Feature, Fitted, Tally
from sqlnb.templates import Sql

ROW = Sql("sqlnb_row")


@dataclass(frozen=True)
class Query:
    """What the templates of sql/predict need."""

    card: Scorecard
    # How many of the best classes to find.
    places: int
    threshold: float | None
    positive: int | None
    explain: int | Sql | None
    evidence: bool
    # Whether the gaussians of a class are one inner product.
    multiplies_out: bool
    ordered: bool = False
    # Rows of read/inputs.sql, and whether their row numbers hold only if they are read just once.
    inputs: Sql = field(default_factory=Sql)
    read_once: bool = False
    # The counts of `features`.
    cells: Sql = field(default_factory=Sql)
    # A table of their weights, if these have been worked out ahead.
    weights: Sql | None = None

    @property
    def stacks_reasons(self) -> bool:
        return (self.explain is not None or self.evidence) and not self.writes_out_reasons

    @property
    def writes_out_reasons(self) -> bool:
        """Whether the few strongest reasons can be picked among a row's own columns, which is many times faster."""
        card = self.card
        is_wide = bool(card.wide_tallies) and not card.has_stacks and card.measures == ["log"] and len(card.slots) <= 16
        return is_wide and isinstance(self.explain, int) and self.explain <= 10 and not self.evidence

    @property
    def reason_stacks(self) -> list[list[Tally]]:
        return stacks_of(self.card.tallies)

    @property
    def features(self) -> list[Feature]:
        """Those whose counts the query reads."""
        return [each for each in self.card.features if self.stacks_reasons or each.tally not in self.card.by_tally]

    @property
    def needs_rows(self) -> bool:
        """Whether it takes rows apart, and so needs their numbers to put them together again."""
        return self.card.has_stacks or self.stacks_reasons


class Scorer:
    """Writes scoring queries for one model: to run on `engine` or, with `packed`, to stand alone anywhere."""

    def __init__(
        self, engine: Engine, fitted: Fitted, packed: PackedCounts | None = None, card: Scorecard | None = None
    ) -> None:
        self.engine = engine
        self.fitted = fitted
        self.model = fitted.spec
        self.standalone = packed is not None
        self.dialect = packed.dialect if packed else engine.dialect
        self.card = card or build_scorecard(engine, fitted)
        self._packed = packed

    @classmethod
    def standing_alone(cls, engine: Engine, fitted: Fitted, card: Scorecard | None = None) -> "Scorer":
        return cls(engine, fitted, PackedCounts(engine, fitted, engine.dialect), card)

    def plan(self, options: OutputOptions) -> Query:
        threshold, positive = options.get("threshold"), options.get("positive")
        if threshold is not None and not 0 <= threshold <= 1:
            raise SqlnbError(f"--threshold is a probability, from 0 to 1, not {threshold}.")
        if (threshold is None) != (positive is None):
            raise SqlnbError(
                "--threshold P and --positive CLASS go together: CLASS is predicted when its probability is P or more."
            )
        explain, evidence = options.get("explain"), options.get("evidence", False)
        places = max(min(options.get("top") or 1, len(self.model.classes)), 2 if explain or evidence else 1)
        slot = None if positive is None else positive_slot(self.model, positive)
        card, cut = self.card, None if threshold is None else float(threshold)
        multiplies_out = (
            self.dialect.has_inner_product and len(card.slots) > MOST_WRITTEN_OUT_CLASSES and not card.stacks_normals
        )
        query = Query(card, places, cut, slot, explain, evidence, multiplies_out and any(card.coefficients))
        query = replace(query, cells=self.cells(query.features))
        return query if self.standalone or self.engine.shares_ctes else self.with_weights_ahead(query)

    def with_weights_ahead(self, query: Query) -> Query:
        """The query with its weights in a scratch table, so that they are worked out only once."""
        if not query.features:
            return query
        return replace(query, weights=self.engine.scratch("weights", self.weights(query.features)))

    def weights(self, features: Sequence[Feature]) -> Sql:
        card, counts = self.card, self.fitted.statistics.counts
        return self.engine.sql("model/weights:of_counts", self.model, features, card.measures, counts, card.shape)

    def cells(self, features: Sequence[Feature]) -> Sql:
        tallies = self.model.tallies_of(features)
        if self._packed:
            return self._packed.cells(tallies)
        return self.engine.sql("model/smoothing:cells", self.model, tallies, self.fitted.statistics.counts)

    def render(self, name: str, /, *arguments: object, **context: object) -> Sql:
        """A template that holds a query of this scorer's."""
        sql = self.dialect.sql(name, *arguments, **context)
        return self._packed.filled(sql) if self._packed else sql

    def reading(
        self,
        query: Query,
        relation: Relation,
        extras: Mapping[Sql, Sql],
        *,
        where: str | None = None,
        ordered: bool = False,
    ) -> Query:
        """The query on `relation`, carrying the `extras` (names and their SQL over sqlnb_source) to its end."""
        bound = bind(self.model, self.card.tallies, relation)
        ordered = ordered and self.engine.keeps_order and (query.needs_rows or bool(self.card.joined))
        source, numbered = relation.sql, {}
        if query.needs_rows or ordered:
            source = relation.numbered or relation.sql
            numbered = {ROW: Sql("sqlnb_source.sqlnb_row") if relation.numbered else self.dialect.sql("dialect:row_id")}
        if numbered and not (relation.numbered or relation.small or self.standalone) and self.engine.keeps_order:
            # Numbering rows as they are read takes one thread. Copying them takes all, and a table numbers for free.
            with self.engine.step("Reading"):
                copy = self.engine.scratch("inputs", read_inputs(self.dialect, source, bound, extras, where=where))
            return replace(query, inputs=self.dialect.sql("predict/query:numbered", copy), ordered=ordered)
        inputs = read_inputs(self.dialect, source, bound, {**numbered, **extras}, where=where)
        return replace(query, inputs=inputs, read_once=query.needs_rows and not relation.numbered, ordered=ordered)

    def reading_unknown(self, query: Query, source: Sql) -> Query:
        """The query on a table whose columns are not known yet, carrying them all."""
        numbered = {ROW: self.dialect.sql("dialect:row_id")} if query.needs_rows else {}
        inputs = read_inputs(self.dialect, source, bind(self.model, self.card.tallies, None), numbered, star=True)
        return replace(
            query, inputs=inputs, read_once=query.needs_rows, ordered=query.needs_rows and self.engine.keeps_order
        )

    def select(self, query: Query, leading: Sequence[Sql], outputs: Sequence[Output]) -> Sql:
        names = [self.dialect.ident(output.name) for output in outputs]
        return self.render("predict/query:select", query, leading, outputs, names)

    def scored(
        self,
        relation: Relation,
        kept: Sequence[Column],
        outputs: list[Output],
        options: OutputOptions,
        where: str | None,
    ) -> Sql:
        """The kept columns of `relation` and the outputs, in input order."""
        refuse_clashes(list(kept), outputs)
        aliases = [
            Sql(f"sqlnb_own_{position}")
            if column.name.lower().startswith("sqlnb_")
            else self.dialect.ident(column.name)
            for position, column in enumerate(kept)
        ]
        extras = {alias: source_cell(self.dialect, column) for alias, column in zip(aliases, kept, strict=True)}
        query = self.reading(self.plan(options), relation, extras, where=where, ordered=not self.standalone)
        leading = [
            self.dialect.sql("predict/query:renamed", alias, column.name)
            for alias, column in zip(aliases, kept, strict=True)
        ]
        return in_batches(self, query, lambda batch: self.select(batch, leading, outputs))


def kept_columns(relation: Relation, keep: Sequence[str] | None, prefix: str) -> list[Column]:
    """The columns that pass through. Those of an earlier scoring make way for the new ones."""
    if keep is None:
        stale = relation.earlier_outputs(prefix)
        return [column for column in relation.columns if column not in stale]
    return list(dict.fromkeys(column for pattern in as_list(keep) for column in relation.matching(pattern, "--keep")))
