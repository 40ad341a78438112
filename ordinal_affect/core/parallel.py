"""The one way that independent jobs run: here, on several processes, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, TypeVar

from ordinal_affect.core.conduct import Conduct, conduct, conducted, keyword
from ordinal_affect.core.errors import InputError, OrdinalAffectWarning, warn
from ordinal_affect.core.progress import progress_bar
from ordinal_affect.core.settings import check_number

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
# A job's position, what it returned, and the warnings that it issued in another process.
Finished = tuple[int, Any, list[Warning]]

CONNECT_SECONDS = 10.0


def run_jobs(
    function: Callable[[Job], Outcome],
    jobs: Sequence[Job],
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    description: str = "Working",
) -> Iterator[tuple[int, Outcome]]:
    """Call `function` on each job, and yield `(position, outcome)` as each one finishes.

    The caller can so store each outcome at once, and resume an interrupted run. A job's
    warnings are issued in the calling process, and its exception ends the run. A run that
    lasts over two seconds shows its progress on a terminal.

    Parameters
    ----------
    function : callable
        Takes one job. Bind what all jobs share with `functools.partial`.
    jobs : sequence
    n_jobs : int, optional
        The number of processes, as in scikit-learn: one by default, -1 for every core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the jobs.
    description : str
        The words beside the progress bar.

    Examples
    --------
    >>> dict(run_jobs(abs, [-3, 4]))
    {0: 3, 1: 4}
    """
    if n_jobs is not None:
        check_number("n_jobs", n_jobs, whole=True)
        if n_jobs == 0:
            raise InputError(
                f"{keyword('n_jobs')} cannot be 0. Give a number of processes, or -1 for all cores."
            )
    if not jobs:
        return
    finished: Generator[Finished, None, None]
    if scheduler is not None:
        finished = _on_cluster(function, jobs, scheduler)
    elif n_jobs in (None, 1) or len(jobs) == 1:
        finished = ((position, function(job), []) for position, job in enumerate(jobs))
    else:
        finished = _on_processes(function, jobs, n_jobs)
    with closing(finished), progress_bar(description, len(jobs)) as advance:
        for position, outcome, issued in finished:
            for warning in issued:
                if isinstance(warning, OrdinalAffectWarning):
                    warn(str(warning))
                else:
                    warnings.warn(warning, stacklevel=2)
            advance()
            yield position, outcome


def _call(job: tuple[int, Job], function: Callable[[Job], Outcome], caller: Conduct) -> Finished:
    with warnings.catch_warnings(record=True) as caught, conducted(**vars(caller)):
        outcome = function(job[1])
    return job[0], outcome, [one.message for one in caught if isinstance(one.message, Warning)]


def _on_processes(
    function: Callable[[Job], Outcome], jobs: Sequence[Job], n_jobs: int | None
) -> Generator[Finished, None, None]:
    from joblib import Parallel, delayed, effective_n_jobs

    pool = Parallel(min(effective_n_jobs(n_jobs), len(jobs)), return_as="generator_unordered")
    yield from pool(delayed(_call)(job, function, conduct()) for job in enumerate(jobs))


def _on_cluster(
    function: Callable[[Job], Outcome], jobs: Sequence[Job], scheduler: str
) -> Generator[Finished, None, None]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError(
            'A scheduler needs Dask. Install it with: pip install "ordinal-affect[cluster]"'
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{scheduler}' ({error}). "
            "Give the address that `dask scheduler` prints."
        ) from None
    caller = conduct()
    with client:
        # Bound in a closure, so that Dask takes no tuple or string in a job for part of its graph.
        futures = as_completed(
            [
                client.submit(lambda job=job: _call(job, function, caller), pure=False)
                for job in enumerate(jobs)
            ],
            loop=client.loop,
        )
        for future in futures:
            yield future.result()
