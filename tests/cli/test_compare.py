import json

import pytest

import ordinal_affect as oa
from ordinal_affect.datasets import simulate_study

QUICK = ["--cv", 2, "--methods", "ranksvm,centered_regression", "--no-curves"]


@pytest.fixture
def data(tmp_path):
    table = simulate_study(6, 3, 4, 3, signal=1).data
    table.to_csv(tmp_path / "study.csv", index=False)
    return table


@pytest.mark.parametrize("features", ["f_", "F_*", "f_1, f_2,f_3"])
def test_the_command_gives_the_numbers_of_the_function(cli, data, features):
    run = cli(
        "compare", "study.csv", "--target", "rating", "--features", features, *QUICK, "--json"
    )
    expected = oa.compare(
        data, target="rating", features="f_*", cv=2, methods=["RankSVM", "centred regression"]
    )
    assert json.loads(run.out)["verdict"] == expected.verdict


def test_a_preference_file_meets_the_rows_by_label(cli, data, tmp_path):
    data["clip"] = data.subject + data.stimulus + data.time.astype(str)
    y = oa.from_ratings(data.rating, groups=data.subject, items=data["clip"])
    y.save(tmp_path / "pairs.csv")
    data[::-1].to_csv(tmp_path / "reversed.csv", index=False)
    given = ["--preferences", "pairs.csv", "--on", "clip"]
    listed = cli("compare", "reversed.csv", *given, "--features", "f_", *QUICK, "--json")
    rated = cli("compare", "study.csv", "--target", "rating", "--features", "f_", *QUICK, "--json")
    assert json.loads(listed.out)["verdict"] == json.loads(rated.out)["verdict"]


def test_a_bad_report_name_is_refused(cli, data):
    run = cli("compare", "study.csv", "--target", "rating", "--features", "f_", "-o", "study.csv")
    assert run.status == 2 and "overwrite the input" in run.err


def test_the_leaky_table_is_caught_before_any_score(cli, shared, tmp_path):
    path = shared / "data" / "tables" / "ceap_leaky.csv"
    run = cli("compare", path, "--target", "Valence_Mean", "--features", "EDA,HR,SKT", *QUICK)
    assert "Leak: the target is copied by 'HR_Mean'" in run.err
    assert "HR_Mean" in (tmp_path / "ceap_leaky-comparison.html").read_text()
    accuracy = next(line for line in run.out.splitlines() if line.startswith("RankSVM"))
    assert float(accuracy.split()[-1].rstrip("%")) < 65
