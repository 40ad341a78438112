"""Planning through Python, the command and a study file, with a pilot and without."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import ordinal_affect as oa
from ordinal_affect.raters.planning.designs import DESIGNS

PILOTS = Path(__file__).parents[1] / "raters" / "simulated_pilots.csv"
STATED = {"item": 1, "rater": 0.5, "residual": 1.5}


def test_stated_variances_need_no_file(analyse):
    found = analyse("plan", [], variances=STATED, reliability=0.8, n_items=10, costs={"rater": 2.5})
    assert (found["n_raters"], found["designs"][0]["cost"]) == (8, 20)


def test_a_study_file_s_plan_is_among_its_numbers(cli):
    Path("study.toml").write_text(
        "version = 1\n[plan]\nreliability = 0.8\nvariances = {item = 1, rater = 0, residual = 1}"
    )
    assert json.loads(cli("run", "study.toml", "--json").out)["plan"]["n_raters"] == 4


def test_each_group_of_a_pilot_gets_its_own_plan(analyse):
    found = analyse("plan", PILOTS, by="design", effect=1, n_raters=7, n_items=6)
    assert all(found[design]["design"] == design for design in DESIGNS)
    assert found["both-nested"]["designs"][0]["power"] == pytest.approx(0.18566, abs=1e-4)  # lmer


def test_a_wide_pilot_is_read(analyse):
    Path("wide.csv").write_text("ann,bo\n1,3\n2,3\n4,7\n5,7\n")
    found = analyse("plan", "wide.csv", raters="columns", reliability=0.9)
    assert found["n_raters"] == 6  # item 4, rater 23/12 and residual 1/3, by hand


def test_an_option_for_a_pilot_is_refused_without_one(analyse):
    with pytest.raises(oa.InputError, match="It is for a pilot"):
        analyse("plan", [], variances=STATED, reliability=0.8, where="item>2")


@pytest.mark.parametrize(
    ("arguments", "page"),
    [
        ("--variances item=1,rater=0.5,residual=1.5 --reliability 0.8", "study"),
        (
            "--variances item=1,rater=0.5,residual=1.5 --width 0.05 --form ICC2 --n-raters 2",
            "study",
        ),
        ("--where design=crossed --effect 1 --costs rater=5,item=1", "simulated_pilots"),
    ],
)
def test_the_command_writes_a_report_with_a_figure_and_a_method(cli, arguments, page):
    run = cli("plan", *[PILOTS] * (page != "study"), *arguments.split())
    text = Path(f"{page}-plan.html").read_text("utf-8")
    assert run.status == 0 and "expect" in run.out
    assert "The dashed line is the target" in text and "The target was" in text


def test_the_figure_s_dot_is_the_plan_and_lies_on_its_curve():
    plan = oa.plan_study(variances=STATED, effect=1, design="both-nested")
    ax = oa.reporting.plot_plan(plan)
    curve = next(line for line in ax.lines if line.get_label() == str(plan.n_items))
    (dot,) = ax.lines[-1].get_xydata().tolist()
    assert dot[0] == plan.n_raters and dot in curve.get_xydata().tolist()
    plt.close("all")
