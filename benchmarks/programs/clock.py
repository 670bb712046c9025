"""Timing inside a process."""

import gc
import json
import statistics
import timeit
import traceback
from collections.abc import Callable


def print_warm_times(calls: dict[str, Callable[[], object]], runs: int) -> None:
    """Print as JSON each call's median seconds after a first run, or why it failed."""
    times: dict[str, float | str] = {}
    for name, call in calls.items():
        try:
            times[name] = statistics.median(timeit.repeat(call, gc.enable, number=1, repeat=runs + 1)[1:])
        except Exception as error:  # one side's failure must not cost the others their times
            traceback.print_exc()
            times[name] = f"failed: {error!r:.120}"
    print(json.dumps(times))
