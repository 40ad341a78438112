"""How the recommended ranker was chosen, and how it does on the real tables.

`python -m benchmarks.recommended simulated` runs the choice, and `... real` the report.
"""

import argparse
import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ordinal_affect as oa
from ordinal_affect.datasets.raters import on_scale
from ordinal_affect.datasets.simulation import smooth_paths
from ordinal_affect.evaluation import Method
from ordinal_affect.evaluation.recommended import recommended_ranker, regression_twin
from ordinal_affect.features import TemporalContext
from ordinal_affect.learners import BlendRanker

N_RUNS, N_NEW_PEOPLE, N_WINDOWS, N_CAUSES = 8, 10, 60, 4
SCENARIOS = {
    "plain": {},
    "5 people": {"people": 5},
    "50 people": {"people": 50},
    "nonlinear": {"bend": 0.7},
    "nonlinear, 50 people": {"bend": 0.7, "people": 50},
    "drifting": {"drift": 1.5},
    "outliers": {"outliers": 0.05},
    "skewed, 20% missing": {"skewed": True, "missing": 0.2},
    "60 s windows": {"window": 60, "lasts": 180},
    "unrelated neighbours": {"lasts": 1},
    "60 features": {"n_features": 60},
}


def simulate(
    rng,
    people=15,
    n_features=12,
    window=10,
    lasts=60,
    bend=0.0,
    drift=0.0,
    outliers=0.0,
    skewed=False,
    missing=0.0,
):
    """Draw a study in which four bodily states, each lasting `lasts` seconds, decide a feeling.

    Two features measure each state, with noise, and the rest are unrelated. `bend` is the share
    of the states' effect that is not linear. The last people are the new ones.
    """
    total = people + N_NEW_PEOPLE

    def paths(count, span):
        drawn = smooth_paths(rng, count * total, N_WINDOWS, span)
        return drawn.reshape(count, total, N_WINDOWS)

    def personal(count=1):
        return rng.normal(size=(count, total, 1))

    states = paths(n_features + 1 - N_CAUSES, lasts / window)
    bent = (states[0] * states[1] + (1 - states[2] ** 2) / np.sqrt(2)) / np.sqrt(2)
    felt = np.sqrt(1 - bend) * states[:N_CAUSES].sum(axis=0) / 2 + np.sqrt(bend) * bent
    felt = 0.7 * (felt + states[-1]) + 0.3 * rng.normal(size=felt.shape)
    answers = np.exp(0.25 * personal()) * felt + 0.5 * personal()
    answers += drift / 2 * personal() * np.linspace(0, 1, N_WINDOWS)

    measured = np.concatenate([states[:N_CAUSES], states[:-1]])
    measured += rng.normal(size=measured.shape) + drift * paths(n_features, N_WINDOWS)
    measured += 15 * rng.normal(size=measured.shape) * (rng.random(measured.shape) < outliers)
    measured = np.exp(0.7 * measured) if skewed else measured
    measured = np.exp(0.4 * personal(n_features)) * measured + 2 * personal(n_features)
    measured[rng.random(measured.shape) < missing] = np.nan

    X = pd.DataFrame(measured.reshape(n_features, -1).T).add_prefix("f_")
    X["subject"], position = np.divmod(np.arange(len(X)), N_WINDOWS)
    X["time"] = position * window
    y = oa.from_ratings(on_scale(answers.ravel(), range(1, 10)), groups=X.subject)
    return X, y, (X.subject >= people).to_numpy()


def candidate(scaling="rank", span=120, kinds=("linear", "rbf"), C=0.01, neighbours=None):
    """Make one of the pipelines that were tried."""
    rankers = {"linear": oa.RankSVM(C), "rbf": oa.RankSVM(10 * C, "rbf", n_components=300)}
    context = [TemporalContext(span, centered=True, time="time")] if span else []
    return make_pipeline(
        *(
            [TemporalContext(n_neighbours=neighbours, centered=True, time="time")]
            if neighbours
            else context
        ),
        oa.SubjectScaler(method=scaling),
        SimpleImputer(keep_empty_features=True),
        StandardScaler(),
        BlendRanker([rankers[kind] for kind in kinds]),
    )


CANDIDATES = {
    "A": candidate("zscore", span=None, kinds=["linear"]),
    "B": candidate(span=None),
    "C": candidate(kinds=["linear"]),
    "D": candidate(kinds=["rbf"]),
    "E": candidate("zscore"),
    "F": candidate(),
    "G": candidate(span=60),
    "H": candidate(C=0.001),
    "I": candidate(span=60, C=0.001),
    "J": candidate(span=30, C=0.001),
    "K": candidate(neighbours=2, C=0.001),
    "L": candidate(neighbours=3, C=0.001),
}


def simulated():
    """Score every candidate on new people. The highest mean over the scenarios is chosen."""
    scores = {}
    for number, (scenario, settings) in enumerate(SCENARIOS.items()):
        for run in range(N_RUNS):
            X, y, new = simulate(np.random.default_rng([number, run]), **settings)
            for name, model in CANDIDATES.items():
                table = X if hasattr(model[0], "time") else X.drop(columns="time")
                model.fit(table[~new], y[~new])
                scores[scenario, run, name] = 100 * model.score(table[new], y[new])
    scores = pd.Series(scores).unstack()
    table = scores.groupby(level=0).mean().loc[list(SCENARIOS)]
    by_run, best = scores.groupby(level=1).mean(), table.mean().idxmax()
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string(), f"\nChosen: {best}. Its lead, with an interval over runs:")
    for name in by_run.drop(columns=best):
        lead = oa.significance.paired_t_test(by_run[best], by_run[name])
        print(f"  {name} {lead.effect_size:.2f} [{lead.ci_low:.2f}, {lead.ci_high:.2f}]")


def real_tables(folder):
    case, ravdess, stress = (
        oa.read_table(folder / "tables" / f"{name}.csv") for name in ("case", "ravdess", "stress")
    )
    yield "CASE arousal", case, {"target": "arousal", "stimulus": "stimulus", "time": "time"}
    yield "CASE valence", case, {"target": "valence", "stimulus": "stimulus", "time": "time"}
    yield "RAVDESS", ravdess, {"target": "intensity", "stimulus": "stimulus", "within": "emotion"}
    # Here the stimulus is the labelled phase, so it is no control.
    yield "Stress", stress, {"target": "stress", "time": "time"}
    # The windows start afresh in each phase, so their spacing betrays where the label changes.
    even = stress.assign(time=60 * (stress.groupby("subject").time.rank() - 1))
    yield "Stress, evenly spaced", even, {"target": "stress", "time": "time"}


def real():
    """Set the frozen pipeline beside the tuned baselines and the controls, in the same folds."""
    warnings.simplefilter("ignore", oa.OrdinalAffectWarning)
    for name, data, roles in real_tables(Path(os.environ["ORDINAL_AFFECT_SHARED"]) / "data"):
        time = roles.get("time")
        # All are put in one family, and on the other side from the recommended ranker, so that
        # it is tested against each of them.
        rivals = {
            "the same, as regression": regression_twin(recommended_ranker(time=time)),
            "the same, without context": recommended_ranker(),
        }
        methods = {
            "recommended": Method(recommended_ranker(time=time), linear=True),
            "linear": "linear",
            **{key: Method(rival, ordinal=False, linear=True) for key, rival in rivals.items()},
        }
        if time is None:
            del methods["the same, without context"]
        result = oa.compare(
            data, features="f_*", methods=methods, scaling="person", curves=False, **roles
        )
        leads = result.differences.query("method == 'recommended'").set_index("baseline")
        table = result.scores.join(result.controls).mean().to_frame("accuracy")
        table = table.join(leads[["estimate", "ci_low", "ci_high"]])
        print(f"\n{name}\n{(100 * table).round(1).to_string(na_rep='')}")


if __name__ == "__main__":
    parts = {"simulated": simulated, "real": real}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
