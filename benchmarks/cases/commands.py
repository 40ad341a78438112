"""Start-up, and whole commands beside the scripts that they replace, each in a new process."""

import inspect
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.cases.evaluation import nested_with_listed_pairs
from benchmarks.harness import Case
from ordinal_affect.datasets import simulate_ratings, simulate_study
from ordinal_affect.evaluation.compare.methods import PENALTIES
from reports import render

ROOT = Path(__file__).parents[2]
PROGRAM = "from ordinal_affect.cli.app import main; main()"
FIT = ["fit", "table.csv", "--target", "rating", "--features", "f_*", "-o", "ours.model"]

PINGOUIN = "import pingouin"
LISTED = "script: scikit-learn on listed pairs"
PREDICTING = "script: pandas and joblib"
NESTED = "script: scikit-learn on listed pairs, no controls or report"
ALPHA = "script: krippendorff with a bootstrap of 1,000, no report"

FIT_SCRIPT = """
import joblib, numpy as np, pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
table = pd.read_csv("table.csv")
scaler = StandardScaler().fit(table.filter(like="f_"))
X, ratings, differences = scaler.transform(table.filter(like="f_")), table.rating.to_numpy(), []
for rows in table.groupby("subject").indices.values():
    winner, loser = np.nonzero(ratings[rows, None] > ratings[rows])
    differences.append(X[rows[winner]] - X[rows[loser]])
differences = np.concatenate(differences)
sign = np.resize([1, -1], len(differences))
svm = LinearSVC(C=len(X) / len(sign), dual=False, fit_intercept=False)
joblib.dump(make_pipeline(scaler, svm.fit(differences * sign[:, None], sign)), "peer.joblib")
"""
PREDICT_SCRIPT = """
import joblib, pandas as pd
table = pd.read_csv("table.csv")
X = table.filter(like="f_")
scores = joblib.load("peer.joblib").decision_function(X)
table.drop(columns=X.columns).assign(score=scores).to_csv("peer.csv", index=False)
"""
COMPARE_SCRIPT = f"""
import numpy as np, pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
PENALTIES = np.array({PENALTIES.tolist()})
{inspect.getsource(nested_with_listed_pairs)}
table = pd.read_csv("table.csv")
people = pd.factorize(table.subject)[0]
nested_with_listed_pairs(table.filter(like="f_").to_numpy(), table.rating.to_numpy(), people)
"""
ALPHA_SCRIPT = """
import krippendorff, numpy as np, pandas as pd
wide = pd.read_csv("table.csv").pivot(index="rater", columns="item", values="value").to_numpy(float)
draws = np.random.default_rng(0).integers(wide.shape[1], size=(1000, wide.shape[1]))
alphas = [krippendorff.alpha(wide[:, items], level_of_measurement="ordinal") for items in draws]
print(krippendorff.alpha(wide, level_of_measurement="ordinal"), np.quantile(alphas, [0.025, 0.975]))
"""


class Folder:
    """A scratch folder that lasts as long as the jobs that run in it."""

    def __init__(self, table=None):
        self._keep = tempfile.TemporaryDirectory()
        self.path = Path(self._keep.name)
        if table is not None:
            table.to_csv(self.path / "table.csv", index=False)

    def python(self, code, *arguments):
        command = [sys.executable, "-c", code, *arguments]
        subprocess.run(command, cwd=self.path, check=True, capture_output=True)

    def command(self, *arguments):
        self.python(PROGRAM, *arguments)

    def study(self, text, *, afresh=True):
        """Run a study file, with an empty cache or with the last run's."""
        cache = Path(tempfile.mkdtemp(dir=self.path)).name if afresh else "cache"
        (self.path / "study.toml").write_text(f"cache = '{cache}'\n{text}", encoding="utf-8")
        self.command("run", "study.toml")


def start_up(arguments, _):
    folder = Folder()
    return {
        "ours": partial(folder.python, *arguments),
        PINGOUIN: partial(folder.python, PINGOUIN),
    }


def demo(_):
    return {"ours": partial(Folder().command, "demo")}


def windows(n_people, n_windows=20, n_features=20):
    return simulate_study(n_people, 8, n_windows, n_features, random_state=7).data


def fit(size):
    folder = Folder(windows(size))
    return {"ours": partial(folder.command, *FIT), LISTED: partial(folder.python, FIT_SCRIPT)}


def predict(size):
    folder = Folder(windows(3))
    folder.command(*FIT)
    folder.python(FIT_SCRIPT)
    windows(size).to_csv(folder.path / "table.csv", index=False)
    return {
        "ours": partial(folder.command, "predict", "ours.model", "table.csv", "-o", "ours.csv"),
        PREDICTING: partial(folder.python, PREDICT_SCRIPT),
    }


def run_ratings(size):
    folder = Folder(simulate_ratings(size, 8, random_state=7).data)
    text = "version = 1\nannotations.path = 'table.csv'\nreliability = {}"
    return {"ours": partial(folder.study, text), ALPHA: partial(folder.python, ALPHA_SCRIPT)}


def run_table(n_windows, size):
    folder = Folder(windows(max(size, 5), n_windows, 13))
    text = "version = 1\nannotations.path = 'table.csv'\n"
    text += "compare = {target = 'rating', features = 'f_*'}"
    return {"ours": partial(folder.study, text), NESTED: partial(folder.python, COMPARE_SCRIPT)}


def run_recordings(afresh, size):
    folder = Folder()
    render.simulate(folder.path / "simulated", max(size, 3))
    job = partial(
        folder.study, (ROOT / "reports" / "traces.toml").read_text("utf-8"), afresh=afresh
    )
    if not afresh:
        job()
    return {"ours": job}


ROWS = "{size:,} people x 160 rows x 20 features"
FILMS = "{size} recordings with PAGAN traces, to a report"
CASES = [
    *(
        Case(name, "a new process", 1, partial(start_up, arguments), {PINGOUIN: 4})
        for name, arguments in [
            ("import ordinal_affect", ["import ordinal_affect"]),
            ("ordinal-affect --help", [PROGRAM, "--help"]),
        ]
    ),
    Case("ordinal-affect demo", "two reports", 1, demo),
    *(Case("ordinal-affect fit", ROWS, size, fit) for size in (10, 300)),
    *(Case("ordinal-affect predict", ROWS, size, predict) for size in (10, 3000)),
    *(
        Case("ordinal-affect run, reliability", "{size:,} items x 8 raters", size, run_ratings)
        for size in (100, 10_000)
    ),
    Case("ordinal-affect run, a table", "{size} people x 48 rows", 10, partial(run_table, 6)),
    Case("ordinal-affect run, a table", "{size} people x 160 rows", 50, partial(run_table, 20)),
    Case("ordinal-affect run, recordings", FILMS, 40, partial(run_recordings, True)),
    Case("ordinal-affect run, again", FILMS, 40, partial(run_recordings, False)),
]
