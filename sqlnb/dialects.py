"""The quoting rules of each engine. They need no driver, so that export can write for an engine that is absent."""

from sqlnb.errors import SqlnbError
from sqlnb.templates import Dialect

_POSTGRES_NAME_BYTES = 63


def _double_quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _duckdb_text(text: str) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    if "\0" not in text and ("\t" in text or "\r" in text):  # editors do not keep these as they are
        return "e" + quoted.translate(str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}))
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else quoted


def _postgres_name(name: str) -> str:
    if len(name.encode()) > _POSTGRES_NAME_BYTES:  # it would be cut in silence
        raise SqlnbError(f"The name {name!r} is over PostgreSQL's limit of {_POSTGRES_NAME_BYTES} bytes. Shorten it.")
    return _double_quoted(name)


def _postgres_text(text: str) -> str:
    if "\0" in text:
        raise SqlnbError("PostgreSQL cannot hold the NUL character that this model has in a value. Retrain without it.")
    quoted = "'" + text.replace("'", "''") + "'"
    # An E'' string reads the same whatever standard_conforming_strings says.
    return "E" + quoted.replace("\\", "\\\\") if "\\" in text else quoted


def _spark_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _spark_text(text: str) -> str:
    # Spark substitutes ${...} even inside a literal, unless the brace is escaped.
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{").replace("\0", "\\u0000") + "'"


DUCKDB = Dialect("duckdb", _double_quoted, _duckdb_text, has_inner_product=True)
POSTGRES = Dialect("postgres", _postgres_name, _postgres_text, name_limit=_POSTGRES_NAME_BYTES)
SPARK = Dialect("spark", _spark_name, _spark_text)
DIALECTS = {dialect.name: dialect for dialect in (DUCKDB, POSTGRES, SPARK)}
