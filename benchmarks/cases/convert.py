"""Converters beside the pandas and Python that a user would write: no library does these jobs."""

import inspect
import os
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Case
from ordinal_affect import convert
from ordinal_affect.datasets import simulate_traces

LOOP = "a pandas and Python loop"
GROUPBY = "pandas groupby"
SCRATCH = tempfile.TemporaryDirectory()


def traces(n_stimuli, n_raters, duration=158, rate=20):
    return simulate_traces(n_stimuli, n_raters, duration=duration, rate=rate).data


def looped_agreement(data):
    pairs = []
    for stimulus, rows in data.groupby("stimulus"):
        votes = {}
        for _, trace in rows.groupby("rater"):
            means = trace.groupby(trace.time // 3).value.mean()
            threshold = 0.05 * (means.max() - means.min())
            for a, b in combinations(means.index, 2):
                change = means[b] - means[a]
                verdict = 1 if change > threshold else -1 if change < -threshold else 0
                votes.setdefault((a, b), []).append(verdict)
        for (a, b), said in votes.items():
            verdict, most = Counter(said).most_common(1)[0]
            if most >= max(2, 0.8 * len(said)):
                pairs.append((stimulus, a, b, verdict, most / len(said)))
    return pd.DataFrame(pairs)


def agreement(data):
    return {
        "ours": lambda: convert.qualitative_agreement(data),
        LOOP: lambda: looped_agreement(data),
    }


def case_agreement(n_raters):
    data = pd.read_csv(Path(os.environ["ORDINAL_AFFECT_SHARED"]) / "data/case/traces.csv.gz")
    return agreement(data[data.rater <= n_raters].rename(columns={"arousal": "value"}))


def windows(data):
    def grouped():
        bins = data.groupby(["stimulus", "rater", data.time // 3]).value
        found = bins.agg(["mean", "sum", "min", "max", "first", "last", "count"])
        return found.assign(
            amplitude=found["max"] - found["min"], gradient=(found["last"] - found["first"]) / 3
        )

    return {"ours": lambda: convert.trace_windows(data, window=3), GROUPBY: grouped}


def alignment(size):
    data = traces(8, size, rate=5).sample(frac=0.3, random_state=0).sort_index()

    def looped():
        grid = pd.Index(np.arange(0, 158, 0.1), name="time")
        held = {
            key: trace.set_index("time").value.reindex(grid, method="ffill")
            for key, trace in data.groupby(["stimulus", "rater"])
        }
        return pd.concat(held, names=["stimulus", "rater"]).reset_index()

    return {"ours": lambda: convert.align_traces(data, max_gap=np.inf), LOOP: looped}


def window_pairs(size):
    table = convert.trace_windows(traces(8, size, rate=1), window=3)

    def looped():
        groups = (rows["mean"].items() for _, rows in table.groupby(["rater", "stimulus"]))
        return [(a, b) for rows in groups for (a, x), (b, y) in permutations(rows, 2) if x > y]

    return {"ours": lambda: convert.from_windows(table).n_pairs, LOOP: looped}


def fusion(size):
    table = convert.trace_windows(traces(8, size, rate=1), window=3)

    def looped():
        wide = table.pivot(index=["stimulus", "start"], columns="rater")
        means = wide["mean"] - wide["mean"].groupby("stimulus").transform("mean")
        weights = [max(means[r].corr(means.drop(columns=r).mean(axis=1)), 0) for r in means]
        names = ("mean", "amplitude", "gradient")
        return {name: np.average(wide[name], axis=1, weights=weights) for name in names}

    return {"ours": lambda: convert.fuse_raters(table, method="weighted"), LOOP: looped}


def lag(size):
    data = traces(8, size, rate=10)

    def looped():
        wide = data.pivot(index=["stimulus", "time"], columns="rater", values="value")
        found = {}
        for rater in wide:
            others, own = wide.drop(columns=rater).mean(axis=1), wide[rater].groupby("stimulus")
            found[rater] = np.argmax([own.shift(-k).corr(others) for k in range(-60, 61)])
        return found

    return {"ours": lambda: convert.estimate_lag(data), LOOP: looped}


def ratings_consensus(size):
    rng = np.random.default_rng(0)
    item = np.repeat(np.arange(size), 5)
    data = pd.DataFrame({"item": item, "value": item % 3 + rng.integers(1, 4, len(item))})

    def looped():
        rated, pairs = data.groupby("item").value.agg(list), []
        for (a, first), (b, second) in combinations(rated.items(), 2):
            said = Counter((y > x) - (y < x) for x in first for y in second)
            verdict, most = said.most_common(1)[0]
            if most >= 0.8 * said.total():
                pairs.append((a, b, verdict, most / said.total()))
        return pd.DataFrame(pairs)

    return {"ours": lambda: convert.rating_consensus(data, rater=None), LOOP: looped}


def names(rng, shape, count=500):
    """Draw text labels that differ within each row."""
    codes = (rng.integers(0, count, (shape[0], 1)) + np.arange(shape[1]) * 7) % count
    return pd.DataFrame(np.array([f"clip{n}" for n in range(count)])[codes])


def as_table(pairs):
    """Number the items of labelled pairs, as any learner needs."""
    table = pd.DataFrame(pairs)
    return pd.factorize(pd.concat([table[0], table[1]]), sort=True), table


def changes(size):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"rater": names(rng, (size, 1), 50)[0], "stimulus": rng.integers(0, 9, size)}
    )
    data = data.assign(time=rng.uniform(3, 600, size), value=rng.choice([-1, 1], size))

    def looped():
        ends = ([(r, s, t), (r, s, t - 3)][::v] for r, s, t, v in data.itertuples(index=False))
        return as_table(list(ends))

    return {"ours": lambda: convert.from_changes(data), LOOP: looped}


def classes(size):
    labels = names(np.random.default_rng(0), (size, 1), 6)[0]

    def looped():
        wanted = labels == "clip0"
        return [(a, b) for a in labels.index[wanted] for b in labels.index[~wanted].tolist()]

    return {"ours": lambda: convert.from_classes(labels, target="clip0").n_pairs, LOOP: looped}


def votes(size):
    data = pd.DataFrame({"item": np.repeat(np.arange(size), 10)})
    data["value"] = names(np.random.default_rng(0), (len(data), 1), 6)[0]

    def ours():
        counts = convert.count_votes(data)
        return convert.from_votes(counts, target="clip0", similarity="estimate", margin=0.1).n_pairs

    def looped():
        counts = pd.crosstab(data["item"], data.value)
        unit = counts / np.linalg.norm(counts, axis=0)
        relevance = counts @ (unit.T @ unit)["clip0"] / (counts.sum(axis=1) + 1)
        return [(a, b) for (a, x), (b, y) in permutations(relevance.items(), 2) if x - y > 0.1]

    return {"ours": ours, LOOP: looped}


def rankings(n_rankings, length):
    shown = names(np.random.default_rng(0), (n_rankings, length), 10_000)
    data = shown.stack().rename_axis(["ranking", "rank"]).rename("item").reset_index()
    data["rank"] += 1

    def looped():
        lists = data.sort_values("rank").groupby("ranking")["item"].agg(list)
        return as_table([pair for each in lists for pair in combinations(each, 2)])

    return {"ours": lambda: convert.from_rankings(data), LOOP: looped}


def best_worst(size):
    shown = names(np.random.default_rng(0), (size, 4))
    best, worst = shown[1], shown[2]

    def looped():
        trials = zip(shown.to_numpy().tolist(), best, worst, strict=True)
        return as_table(
            [p for each, b, w in trials for p in permutations(each, 2) if p[0] == b or p[1] == w]
        )

    return {"ours": lambda: convert.from_best_worst(shown, best, worst), LOOP: looped}


def choices(size):
    rng = np.random.default_rng(0)
    data = names(rng, (size, 2)).assign(choice=rng.choice(["first", "second", "equal"], size))

    def looped():
        rows = data.itertuples(index=False)
        return as_table([(b, a, 0) if c == "second" else (a, b, c == "equal") for a, b, c in rows])

    return {"ours": lambda: convert.from_choices(data[0], data[1], data.choice), LOOP: looped}


def wins(size):
    side = int(size**0.5)
    labels = [f"clip{n}" for n in range(side)]
    counts = np.random.default_rng(0).poisson(1, (side, side)) * (1 - np.eye(side, dtype=int))
    matrix = pd.DataFrame(counts, labels, labels)

    def looped():
        return as_table([(a, b, n) for a, row in matrix.iterrows() for b, n in row.items() if n])

    return {"ours": lambda: convert.from_win_matrix(matrix), LOOP: looped}


def command(size):
    source, target = Path(SCRATCH.name) / f"{size}.csv", Path(SCRATCH.name) / "pairs.csv"
    traces(8, size).to_csv(source, index=False)
    script = (
        "import sys, pandas as pd\nfrom collections import Counter\n"
        f"from itertools import combinations\n{inspect.getsource(looped_agreement)}"
        "looped_agreement(pd.read_csv(sys.argv[1])).to_csv(sys.argv[2])"
    )
    program = "from ordinal_affect.cli.app import main; main()"

    def run(*arguments):
        return lambda: subprocess.run(
            [sys.executable, "-c", *arguments], check=True, capture_output=True
        )

    return {
        "ours": run(program, "convert", "agreement", source, "-o", target),
        f"a script with {LOOP}": run(script, source, target),
    }


STUDY = "8 stimuli x {size:,} raters"
CASES = [
    Case(
        "qualitative_agreement",
        f"{STUDY} at 20 Hz, text labels",
        30,
        lambda n: agreement(traces(8, n)),
        {LOOP: 20},
    ),
    Case(
        "qualitative_agreement",
        "{size:,} stimuli of 12 s x 3 raters",
        500,
        lambda n: agreement(traces(n, 3, 12, 2)),
    ),
    Case(
        "qualitative_agreement",
        "30 s x {size:,} raters",
        2000,
        lambda n: agreement(traces(1, n, 30, 2)),
    ),
    Case("trace_windows", f"{STUDY} at 20 Hz", 30, lambda n: windows(traces(8, n))),
    Case(
        "trace_windows",
        "{size:,} stimuli of 12 s x 3 raters",
        5000,
        lambda n: windows(traces(n, 3, 12, 2)),
    ),
    Case("align_traces", f"{STUDY}, irregular", 100, alignment),
    Case("from_windows", STUDY, 100, window_pairs),
    Case("fuse_raters, weighted", STUDY, 200, fusion),
    Case("estimate_lag", f"{STUDY} at 10 Hz", 20, lag),
    Case("rating_consensus", "{size:,} items x 5 ratings", 600, ratings_consensus),
    Case("from_changes", "{size:,} events", 100_000, changes),
    Case("from_classes", "{size:,} items", 4000, classes),
    Case("count_votes and from_votes", "{size:,} items x 10 votes", 2000, votes),
    Case("from_rankings", "{size:,} rankings of 5", 20_000, lambda n: rankings(n, 5)),
    Case("from_rankings", "{size:,} rankings of 300", 10, lambda n: rankings(n, 300)),
    Case("from_best_worst", "{size:,} trials of 4", 100_000, best_worst),
    Case("from_choices", "{size:,} trials", 200_000, choices),
    Case("from_win_matrix", "{size:,} cells", 500_000, wins),
    Case("ordinal-affect convert agreement", f"{STUDY} at 20 Hz", 30, command),
]
if "ORDINAL_AFFECT_SHARED" in os.environ:
    CASES.insert(
        0, Case("qualitative_agreement", "CASE, {size} raters", 30, case_agreement, {LOOP: 20})
    )
