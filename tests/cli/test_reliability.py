"""`ordinal-affect reliability`."""

import json
import subprocess
import sys

import pytest

from ordinal_affect import krippendorff_alpha
from ordinal_affect.datasets import simulate_pairs, simulate_ratings, simulate_traces


@pytest.fixture
def data(tmp_path):
    table = simulate_ratings(20, 3).data
    table.to_csv(tmp_path / "long.csv", index=False)
    return table


def test_real_ratings_print_alpha_and_write_the_report(cli, shared, tmp_path):
    run = cli(
        "reliability", shared / "data/earkick/assessment.csv", "--item", "id", "--rater",
        "annotator", "--value", "happy", "--scale", "None,A little,Moderate,Extremely",
    )  # fmt: skip
    assert run.status == 0
    assert "0.33772" in run.out
    assert "0.338, 95% CI" in (tmp_path / "assessment-reliability.html").read_text()


def test_every_layout_gives_the_same_alpha(cli, data, tmp_path):
    data.pivot(index="item", columns="rater", values="value").to_csv(tmp_path / "columns.csv")
    data.pivot(index="rater", columns="item", values="value").to_csv(tmp_path / "rows.csv")
    data.groupby(["item", "value"]).size().unstack().to_csv(tmp_path / "counts.csv")
    for arguments in (
        ["long.csv"],
        ["long.csv", "--anonymous"],
        *([f"{layout}.csv", "--raters", layout] for layout in ("columns", "rows", "counts")),
    ):
        found = json.loads(cli("reliability", *arguments, "--json").out)["dimensions"]["value"]
        assert found["alpha"]["estimate"] == pytest.approx(krippendorff_alpha(data).estimate)
    assert not list(tmp_path.glob("*.html"))


def test_several_values_sit_side_by_side(cli, data):
    printed = json.loads(cli("reliability", "long.csv", "--value", "value,trial", "--json").out)
    assert list(printed["dimensions"]) == ["value", "trial"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--value", "vallue"], "Did you mean 'value'"),
        (["--scale", "1,2,3"], "not on the scale"),
        (["--lag", "1"], "--lag: It cannot apply"),
        (["-o", "long.csv"], "would overwrite the input"),
    ],
)
def test_a_mistake_is_one_message(cli, data, arguments, message):
    run = cli("reliability", "long.csv", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_small_report_loads_no_heavy_library(data, tmp_path):
    script = (
        "import sys; from ordinal_affect.cli.app import app;"
        "app(['reliability', 'long.csv'], standalone_mode=False);"
        "heavy = {'torch', 'sklearn', 'pingouin', 'numba', 'scipy.stats'};"
        "print('loaded', heavy & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout.endswith("loaded set()\n")


def test_traces_and_comparisons_are_recognised_by_their_columns(cli, tmp_path):
    traces, pairs = simulate_traces(2, 3).data, simulate_pairs().data
    traces.to_csv(tmp_path / "traces.csv", index=False)
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    printed = json.loads(
        cli("reliability", "traces.csv", "--window", 2, "--threshold", 0.1, "--json").out
    )
    assert (printed["type"], printed["window"]) == ("TraceReliability", 2)
    printed = json.loads(cli("reliability", "pairs.csv", "--json").out)
    assert printed["type"] == "PreferenceReliability"
