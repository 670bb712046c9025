"""CSV and TSV files."""

import csv

from sqlnb.engines.duckdb import DuckDBEngine
from sqlnb.relation import Column, ReadOptions, Relation
from sqlnb.sources.checks import LONGEST_ROW
from sqlnb.sources.paths import as_pattern
from sqlnb.sources.staging import File
from sqlnb.templates import Sql


def open_delimited(engine: DuckDBEngine, files: list[File], options: ReadOptions) -> Relation:
    with files[0].text() as lines:
        header = next(lines)
    delimiter = max(",;\t|", key=header.count)
    names = next(csv.reader([header], delimiter=delimiter))
    patterns = [as_pattern(file.path) for file in files]
    sql = engine.sql("sources/delimited:scan", patterns, names, names, delimiter, '"', 1, LONGEST_ROW)
    return Relation(sql, tuple(Column(name, Sql("VARCHAR"), "string", untyped=True) for name in names), costly=True)
