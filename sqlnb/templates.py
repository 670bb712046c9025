"""Render the templates in sql/. A template can print only what is marked as SQL, so quoting cannot be forgotten."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, cast

import jinja2

from sqlnb import alphabet

# Stands for a newline of the user's until the SQL is run, so that indenting never alters a name or a value.
_USERS_NEWLINE = "\0"


class Sql(str):
    """Text that is safe to splice into a statement."""

    __slots__ = ()

    @classmethod
    def verbatim(cls, text: str) -> "Sql":
        """SQL that the user or the engine wrote, such as a SELECT, a --where condition or a type's name."""
        return cls(text.replace("\n", _USERS_NEWLINE))

    @property
    def text(self) -> str:
        """The statement as the engine must see it."""
        return self.replace(_USERS_NEWLINE, "\n") if _USERS_NEWLINE in self else self


@dataclass(frozen=True)
class Dialect:
    """How an engine's SQL reads: its quoting here, and its functions in sql/dialects/<name>.sql."""

    name: str
    quote_name: Callable[[str], str]
    quote_text: Callable[[str], str]
    # For each family of sqlnb/relation.py, a regular expression that just the names of its types fit.
    families: Mapping[str, str] = field(hash=False)
    # The longest name in UTF-8 bytes.
    name_limit: int = 1 << 20
    has_inner_product: bool = False

    def ident(self, *names: str) -> Sql:
        """A quoted name, or a dotted path of them."""
        return Sql.verbatim(".".join(self.quote_name(name) for name in names))

    def literal(self, value: str | float | bool | None) -> Sql:
        """A quoted value. A float is always a double, never a decimal."""
        if value is None:
            return Sql("NULL")
        if isinstance(value, str):
            return Sql.verbatim(self.quote_text(value))
        if isinstance(value, int):
            return Sql(str(value).upper())
        digits = repr(float(value)) if math.isfinite(value) else "-Infinity" if value < 0 else "Infinity"
        return self.sql("dialect:double_literal", Sql(digits))

    def sql(self, name: str, /, *arguments: Any, **context: Any) -> Sql:
        """Render the template `folder/file`, or call the macro `folder/file:macro`."""
        environment = _environment(self)
        file, _, macro = name.partition(":")
        if not macro:
            return Sql(environment.get_template(f"{file}.sql").render(**context))
        macros = environment.globals["d"] if file == "dialect" else environment.get_template(f"{file}.sql").module
        return cast(Sql, getattr(macros, macro)(*arguments, **context))


def _checked(value: object) -> str:
    if isinstance(value, Sql) or type(value) is int:
        return str(value)
    raise TypeError(f"a template printed {value!r} without the filter ident or literal")


def _format(pattern: str, *parts: object, **named: object) -> Sql:
    """The filter `sql`: mark a template's own string as SQL, and fill its braces with parts that are marked."""
    if not parts and not named:
        return Sql(pattern)
    return Sql(pattern.format(*map(_checked, parts), **{name: _checked(part) for name, part in named.items()}))


def _join(parts: Iterable[object], separator: str = ", ") -> Sql:
    return Sql(separator.join(map(_checked, parts)))


def _remark(name: str) -> Sql:
    """A comment that hints at a user's name, with nothing of it but letters and digits."""
    return Sql(f"/* {re.sub(r'[^A-Za-z0-9_]+', ' ', name).strip()[:40]} */")


def _indent(block: object, width: int = 4) -> Sql:
    return Sql(_checked(block).replace("\n", "\n" + " " * width))


class _DialectMacros:
    """`d` in templates: the macros of one dialect, over those in dialects/common.sql."""

    def __init__(self, environment: jinja2.Environment, dialect: Dialect) -> None:
        self._environment = environment
        self._files = (f"dialects/{dialect.name}.sql", "dialects/common.sql")

    def __getattr__(self, name: str) -> Any:
        for file in () if name.startswith("_") else self._files:
            if (found := getattr(self._environment.get_template(file).module, name, None)) is not None:
                setattr(self, name, found)
                return found
        raise AttributeError(name)


class _Environment(jinja2.Environment):
    @staticmethod
    def concat(parts: Iterable[str]) -> Sql:
        """Jinja assembles macros and set blocks here, from parts that have passed `finalize`."""
        return Sql("".join(parts).strip())


@cache
def _environment(dialect: Dialect) -> jinja2.Environment:
    environment = _Environment(
        loader=jinja2.PackageLoader("sqlnb_sql", "."),
        # Compiling the templates takes longer than scoring a small file. Constants are quoted at compile time.
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern=f"sqlnb-{dialect.name}-%s.cache"),
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        finalize=_checked,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        ident=dialect.ident,
        literal=dialect.literal,
        sql=_format,
        verbatim=Sql.verbatim,
        json=json.dumps,
        join=_join,
        indent=_indent,
        remark=_remark,
    )
    environment.tests["list"] = lambda value: isinstance(value, list)
    environment.globals.update(
        d=_DialectMacros(environment, dialect), path=dialect.ident, type_patterns=dialect.families, alphabet=alphabet
    )
    return environment
