"""Scoring SQL that needs no table of sqlnb's: the stored macros, and the export."""

import re
from dataclasses import replace

from sqlnb.engines import Engine
from sqlnb.relation import SCORED_COMMENT
from sqlnb.scoring.outputs import OutputOptions, output_columns
from sqlnb.scoring.packing import PackedCounts
from sqlnb.scoring.query import Scorer
from sqlnb.spec import Fitted, Input, Part, Tally
from sqlnb.store import MACROS, Store
from sqlnb.templates import Dialect, Sql

_DBT_SOURCE = "sqlnb_dbt_source"
_MACRO_OUTPUTS: dict[str, tuple[OutputOptions, dict[str, object], dict[str, str]]] = {
    # The options that give every output, the macro's parameters, and the parameter that turns on a kind of output.
    "predict": ({"proba": True, "scores": True}, {"proba": False, "scores": False}, {"p": "proba", "score": "scores"}),
    "explain": ({"explain": 3, "evidence": True}, {"top": 3, "in_full": False}, {"evidence": "in_full"}),
}


def write_macros(store: Store, scorer: Scorer) -> None:
    engine, model = store.engine, scorer.model
    for suffix, (options, parameters, switches) in _MACRO_OUTPUTS.items():
        query = scorer.reading_unknown(scorer.plan(options), engine.sql("predict/macros:source"))
        query = replace(query, explain=query.explain and Sql("top"))
        outputs = output_columns(model, engine.dialect, options)
        name = store.path(model.name, suffix)
        engine.rows(
            scorer.render("predict/macros:table_macro", name, parameters, query, outputs, switches, SCORED_COMMENT)
        )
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
