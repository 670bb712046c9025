"""The command line: its entry point, and the one place where errors become messages."""

import atexit
import gc
import logging
import os
import signal
import sys

from sqlnb.cli.commands import app
from sqlnb.cli.progress import show_progress
from sqlnb.errors import SqlnbError, messages, printable
from sqlnb.progress import progress_display


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        opening = "" if record.levelno <= logging.INFO else f"{record.levelname.capitalize()}: "
        print(opening + printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # A whole process makes little garbage, and searching for it is a tenth of a small command's time.
        gc.disable()
        atexit.register(gc.freeze)
    handler = _Messages()
    messages.addHandler(handler)
    messages.setLevel(logging.INFO)
    # A polite kill takes the same way out as Ctrl-C, which removes drafts and temporary files.
    on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.stderr.isatty():
        progress_display.set(show_progress)
    try:
        app(arguments, prog_name="sqlnb")
    except (SqlnbError, OSError) as error:
        messages.error(str(error))
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, on_terminate)
        messages.removeHandler(handler)
        _flush()


def _flush() -> None:
    try:
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has gone, and Python would complain on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
