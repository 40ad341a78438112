"""How often `significance` with a stimulus column rejects a true null, by design.

python -m benchmarks.stimulus_designs [number of studies]
"""

import sys
import warnings

import numpy as np
import pandas as pd

from ordinal_affect.studies import analyse_significance

# People, conditions, stimuli per condition, and how the design differs from the first.
DESIGNS = {
    "2 sets of 4 stimuli, 10 raters": (10, 2, 4, ""),
    "3 sets of 6 stimuli, 15 raters": (15, 3, 6, ""),
    "5 sets of 4 stimuli, 12 raters": (12, 5, 4, ""),
    "The same 6 stimuli in 2 conditions, 12 raters": (12, 2, 6, "crossed"),
    "2 groups of 10 raters, each with its own 5 stimuli": (20, 2, 5, "unpaired"),
    "2 sets of 6 stimuli, 12 raters, a slider": (12, 2, 6, "slider"),
    "2 sets of 8 stimuli, 20 raters, yes or no": (20, 2, 8, "binary"),
}


def null_study(n_people, n_conditions, n_stimuli, kind, rng, effect=0.0):
    """Simulate raters and stimuli who differ in their level and in the effect of the condition."""
    person, condition, stimulus = np.indices((n_people, n_conditions, n_stimuli)).reshape(3, -1)
    if kind != "crossed":
        stimulus = stimulus + condition * n_stimuli
    shapes = (n_people, 1), (n_people, n_conditions), (stimulus.max() + 1, 1)
    own, slopes, items = (rng.normal(size=shape) for shape in shapes)
    latent = own[person, 0] + 0.5 * slopes[person, condition] + items[stimulus, 0]
    if kind == "crossed":
        latent += 0.5 * rng.normal(size=(n_stimuli, n_conditions))[stimulus, condition]
    latent += effect * (condition == 0) + rng.logistic(size=len(latent))
    cuts = {"slider": np.linspace(-6, 6, 100), "binary": [0]}.get(kind, [-2.5, -0.8, 0.8, 2.5])
    table = pd.DataFrame({"subject": person, "stimulus": stimulus, "condition": condition})
    table["value"] = np.digitize(latent, cuts)
    return table[person % n_conditions == condition] if kind == "unpaired" else table


def rejections(design, n_studies, rng, **options):
    """Return the shares of studies that reject at 5%, and that have no test."""
    with warnings.catch_warnings(action="ignore"):
        pvalues = np.array(
            [
                analyse_significance(
                    null_study(*design, rng), paired=design[3] != "unpaired", **options
                ).test.pvalue
                for _ in range(n_studies)
            ]
        )
    return np.mean(pvalues < 0.05), np.isnan(pvalues).mean()


def main(n_studies):
    print("| Design | Mixed model | No test | Averaged over the stimuli |\n|---|--:|--:|--:|")
    for name, design in DESIGNS.items():
        mixed = rejections(design, n_studies, np.random.default_rng(0), stimulus="stimulus")
        fixed = {"stimuli": "fixed", "aggregate": "mean"}
        averaged = rejections(design, n_studies, np.random.default_rng(0), **fixed)[0]
        print(f"| {name} | {mixed[0]:.1%} | {mixed[1]:.1%} | {averaged:.0%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 600)
