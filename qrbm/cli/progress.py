"""A progress bar on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def node_progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line now and then in a log. Both estimate the time left."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "nodes,",
        progress.TimeElapsedColumn(),
        "so far, about",
        progress.TimeRemainingColumn(),
        "left",
        console=console,
        transient=True,
        speed_estimate_period=3600,
        disable=not console.is_terminal,
    )
    logged_at = time.monotonic()

    def update(done: int, total: int) -> None:
        nonlocal logged_at
        if not bar.tasks:
            # Started only now, so that a device can ask for confirmation first.
            bar.start()
            bar.add_task("", total=total, completed=done)
        (task,) = bar.tasks
        bar.update(task.id, completed=done)
        if bar.disable and done < total and time.monotonic() - logged_at > _SECONDS_BETWEEN_LINES:
            left = f", about {task.time_remaining:.0f} s left" if task.time_remaining else ""
            console.print(f"{done}/{total} nodes{left}", highlight=False)
            logged_at = time.monotonic()

    try:
        yield update
    finally:
        if not bar.disable:
            bar.stop()
