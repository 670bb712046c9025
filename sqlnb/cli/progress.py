"""A progress bar on standard error, for steps that turn out to be long."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlnb.progress import Gauge, progress_display

_PATIENCE_SECONDS = 0.7


@contextmanager
def show_progress(doing: str, gauge: Gauge) -> Iterator[None]:
    done = threading.Event()
    drawing = threading.Thread(target=_draw, args=(doing, gauge, done), daemon=True)
    outer = progress_display.set(None)  # a step within this one shares its bar
    drawing.start()
    try:
        yield
    finally:
        done.set()
        drawing.join()
        progress_display.reset(outer)


def _draw(doing: str, gauge: Gauge, done: threading.Event) -> None:
    if done.wait(_PATIENCE_SECONDS):
        return
    # Only now, so that quick commands never pay for the import.
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=None)
        while not done.wait(0.1):
            if (share := gauge()) is not None:
                bar.update(task, total=1, completed=min(share, 0.99))
