"""Scoring SQL that needs no table of sqlnb's: the stored macros, and the export."""

import re
from dataclasses import replace

from sqlnb.engines import Engine
from sqlnb.relation import SCORED_COMMENT
from sqlnb.scoring.outputs import Output, OutputOptions, output_columns
from sqlnb.scoring.packing import PackedCounts
from sqlnb.scoring.query import Query, Scorer
from sqlnb.spec import Fitted, Input, Part, Tally
from sqlnb.store import MACROS, Store
from sqlnb.templates import Dialect, Sql

_DBT_SOURCE = "sqlnb_dbt_source"
_SCORING: OutputOptions = {"proba": True, "scores": True}
_EXPLAINING: OutputOptions = {**_SCORING, "explain": 1, "evidence": True}


def write_macros(store: Store, scorer: Scorer) -> None:
    engine, model = store.engine, scorer.model

    def planned(options: OutputOptions) -> tuple[Query, list[Output]]:
        query = scorer.reading_unknown(scorer.plan(options), engine.sql("predict/macros:source"))
        cells = engine.sql("predict/macros:cells", model.ids_of(model.tallies_of(query.features)))
        explain = query.explain and engine.sql("predict/macros:reason_count")
        return replace(query, cells=cells, explain=explain), output_columns(model, engine.dialect, options)

    name, counts = store.path(model.name, "predict"), scorer.cells(scorer.card.features)
    queries = (*planned(_SCORING), *planned(_EXPLAINING))
    engine.rows(scorer.render("predict/macros:predict_macro", name, counts, *queries, SCORED_COMMENT))
    bags = [(tally, model.inputs[tally.parts[0].input]) for tally in model.tallies if tally.form == "bag"]
    tally, column = (
        bags[0] if bags else (Tally("", "bag", (Part(0),), min_token_length=1 + model.plain), Input("", "string"))
    )
    engine.run(
        "predict/macros:tokens_macro", store.path(model.name, "tokens"), replace(tally, counts_rows=False), column
    )


def drop_macros(store: Store, name: str) -> None:
    for suffix in MACROS:
        store.engine.run("predict/macros:drop", store.path(name, suffix), suffix != "tokens")


def export_sql(
    engine: Engine, fitted: Fitted, dialect: Dialect, table: list[str], options: OutputOptions, *, dbt: bool
) -> str:
    """One SELECT that scores `table`, or for dbt the model or source of that name."""
    scorer = Scorer(engine, fitted, PackedCounts(engine, fitted, dialect, sorts_keys=True))
    source = dialect.sql("dialect:select_all", Sql(_DBT_SOURCE) if dbt else dialect.ident(*table))
    query = scorer.reading_unknown(scorer.plan(options), source)
    outputs = output_columns(fitted.spec, dialect, options)
    select = scorer.render("predict/export", query=query, outputs=outputs, name=Sql(fitted.spec.name)).text
    if not dbt:
        return select + ";\n"
    reference = f"{'source' if len(table) > 1 else 'ref'}({', '.join(map(repr, table[-2:]))})"
    # dbt renders the file as Jinja, which must not mistake a value's braces for its own.
    inert = re.sub(r"\{(?=[{%#])", "{{ '{' }}", select)
    return inert.replace(f"FROM {_DBT_SOURCE}\n", f"FROM {{{{ {reference} }}}}\n", 1) + "\n"
