"""Simulated rating studies, and R's fits of them, for the benchmarks of `mixed_model`."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")
INTERCEPTS = "condition + (1 | rater) + (1 | stimulus)"
SLOPES = "condition + (1 + condition | rater) + (1 | stimulus)"
RESPONSES = {"ordinal": "rating", "binomial": "yes", "gaussian": "slider"}


def simulate(
    rng, n_stimuli, n_raters, *, effect=0.0, stimulus_sd=1.0, slope_sd=0.0, per_stimulus=None
):
    """Two conditions are sets of stimuli. Raters' intercepts have SD 1, and the noise is logistic.

    Every rater judges every stimulus, unless only `per_stimulus` of them do.
    """
    if per_stimulus is None:
        stimulus, rater = np.divmod(np.arange(n_stimuli * n_raters), n_raters)
    else:
        stimulus = np.repeat(np.arange(n_stimuli), per_stimulus)
        rater = np.ravel([rng.choice(n_raters, per_stimulus, False) for _ in range(n_stimuli)])
    side = stimulus % 2 - 0.5
    latent = (effect + slope_sd * rng.normal(size=n_raters)[rater]) * side
    latent += rng.normal(size=n_raters)[rater] + stimulus_sd * rng.normal(size=n_stimuli)[stimulus]
    latent += rng.logistic(size=len(latent))
    return pd.DataFrame(
        {
            "rater": rater,
            "stimulus": stimulus,
            "condition": np.where(side > 0, "b", "a"),
            "rating": np.digitize(latent, [-2.4, -0.8, 0.8, 2.4]) + 1,
            "yes": (latent > 0).astype(int),
            "slider": latent,
        }
    )


def in_r(table, code):
    """Run R on one thread with the table as `data`, and return the numbers that it prints."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "data.csv"), index=False)
        script = (
            "suppressMessages({library(lme4); library(ordinal)}); data <- read.csv('data.csv');"
            "for (name in c('rater', 'stimulus', 'rating')) data[[name]] <- factor(data[[name]]);"
        )
        run = subprocess.run(
            [RSCRIPT, "-e", script + code],
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
            check=True,
        )
    return np.array([word.replace("NA", "nan") for word in run.stdout.split()], dtype=float)
