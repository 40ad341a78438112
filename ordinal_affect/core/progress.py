"""The one progress bar. It appears on standard error once a task has proved long."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

QUIET_SECONDS = 2.0


@contextmanager
def progress_bar(title: str, total: int, shown: bool = True) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. Logs and pipes get nothing."""
    due, done, bar = time.monotonic() + QUIET_SECONDS, 0, None
    with ExitStack() as stack:

        def advance() -> None:
            nonlocal done, bar
            done += 1
            if bar is None and shown and done < total and time.monotonic() >= due:
                from rich.console import Console
                from rich.progress import MofNCompleteColumn, Progress

                console = Console(stderr=True)
                bar = Progress(
                    *Progress.get_default_columns(),
                    MofNCompleteColumn(),
                    console=console,
                    transient=True,
                    redirect_stdout=False,
                    disable=not (console.is_terminal or console.is_jupyter),
                )
                bar.add_task(title, total=total)
                stack.enter_context(bar)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)

        yield advance
