"""What a run prints while it works."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

# Without markup, a user's "[b]" stays text.
console = Console(markup=False, highlight=False, emoji=False)

_SECONDS_BETWEEN_LOG_LINES = 60


def say(text: str, style: str | None = None) -> None:
    console.print(text, style=style, soft_wrap=True)


@contextmanager
def progress_bar(title: str, costs: list[float]) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar by a cost. Without a title nothing is shown.

    Where the output is a log file, a line each minute stands in for the bar.
    """
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(compact=True),
        TextColumn("left"),
    )
    is_live = bool(title) and console.is_terminal
    bar = Progress(
        *columns, console=console, transient=True, disable=not is_live, refresh_per_second=4,
        speed_estimate_period=3600,
    )  # fmt: skip
    task = bar.add_task(title, total=sum(costs))
    started = logged = time.monotonic()

    def advance(cost: float) -> None:
        nonlocal logged
        bar.advance(task, cost)
        if title and not is_live and time.monotonic() - logged > _SECONDS_BETWEEN_LOG_LINES:
            logged, done = time.monotonic(), bar.tasks[0].percentage
            say(f"{title}: {done:.0f}%, about {(logged - started) * (100 / done - 1):.0f} s left")

    with bar:
        yield advance
    if title:
        say(f"{title} ({len(costs)} fits, {time.monotonic() - started:.1f} s)", "dim")
