"""Time `mixed_model` beside R, on one thread: `python -m benchmarks.mixed_speed [-k TEXT]`.

R is run if `Rscript` is on the path, or the variable RSCRIPT names it. Its time is that of the
one call that fits the model, without the tests and intervals that ours includes.
"""

import os

os.environ.update({f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS")})

import argparse
import resource
from functools import partial

import numpy as np

from benchmarks.__main__ import duration
from benchmarks.harness import best_time
from benchmarks.mixed_studies import INTERCEPTS, RESPONSES, RSCRIPT, SLOPES, in_r, simulate
from ordinal_affect import mixed_model

CALLS = {
    "ordinal": ("clmm", "", 1),
    "binomial": ("glmer", ", family = binomial", 3),
    "gaussian": ("lmer", "", 7),
}
SIZES = [(50, 60), (100, 200)]  # stimuli and raters


def beside_r(family, terms, n_stimuli, n_raters):
    slope_sd, formula = 0.8 * (terms == SLOPES), f"{RESPONSES[family]} ~ {terms}"
    table = simulate(np.random.default_rng(0), n_stimuli, n_raters, effect=0.5, slope_sd=slope_sd)
    job = partial(mixed_model, table, formula, family=family)
    model, ours = job(), best_time(job)
    if not RSCRIPT:
        return [duration(ours), "", "", "", ""]
    name, arguments, repeats = CALLS[family]
    call = f"fit <<- {name}({formula}, data = data{arguments})"
    theirs, log_likelihood = in_r(
        table,
        f"cat(min(replicate({repeats}, sum(system.time({call})[1:2]))),"
        "format(c(logLik(fit)), digits = 15))",
    )
    apart = f"{model.log_likelihood - log_likelihood:+.0e}"
    return [duration(ours), f"`{name}`", duration(theirs), f"{theirs / ours:,.1f}x", apart]


def a_million():
    table = simulate(np.random.default_rng(0), 50_000, 2_000, effect=0.5, per_stimulus=20)
    seconds = best_time(partial(mixed_model, table, f"rating ~ {INTERCEPTS}"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    return f"{len(table):,} ratings took {duration(seconds)}; the process peaked at {peak:,.0f} MB."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", help='only some rows, such as "gaussian" or "million"')
    wanted = parser.parse_args().k
    print("| Family | Random effects | Ratings | Time | In R | R's time | Ratio | Log-likelihood |")
    print("|---|---|--:|--:|---|--:|--:|--:|")
    for family in CALLS:
        for terms, name in [(INTERCEPTS, "intercepts"), (SLOPES, "slopes")]:
            for size in SIZES:
                if wanted in (row := f"{family} | {name} | {size[0] * size[1]:,}"):
                    print(f"| {row} | {' | '.join(beside_r(family, terms, *size))} |", flush=True)
    if wanted in "million":
        print(f"\n{a_million()}")


if __name__ == "__main__":
    main()
