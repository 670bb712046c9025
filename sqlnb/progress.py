"""How long work tells whoever is watching."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar

# Tells the share of the running statement that is done, or None.
Gauge = Callable[[], float | None]
# Set by the CLI, to draw a bar while a step runs.
progress_display: ContextVar[Callable[[str, Gauge], AbstractContextManager[None]] | None] = ContextVar(
    "progress_display", default=None
)
