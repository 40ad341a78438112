import numpy as np
import pytest

from ordinal_affect.core.errors import InputError
from ordinal_affect.io import read_annotations

pytestmark = pytest.mark.filterwarnings("error")
PAGAN = "OriginalName,DatabaseName,Participant,ExternalPID,SessionID,Timestamp,VideoTime,Value\n"
PAGAN += "".join(f"a,d,1e5,+49,s,{t},{t},{v}\n" for t, v in [(0, 0), (1000, -99), (9000, 5)])


def test_a_setting_reaches_the_reader_of_the_recognised_tool(saved):
    table = read_annotations(saved(PAGAN), mode="gtrace", rater="Participant", missing=[-99])
    np.testing.assert_equal(table["value"].tolist(), [np.nan, np.nan, 5])
    assert set(table["rater"]) == {"1e5"} and table.attrs["missing"] == [-99]


@pytest.mark.parametrize(
    ("content", "setting"), [(PAGAN, "pattern"), (PAGAN, "time"), ("a,b\n1,2\n", "mode")]
)
def test_a_setting_that_the_format_cannot_use_is_refused(saved, content, setting):
    with pytest.raises(InputError) as refusal:
        read_annotations(saved(content), **{setting: "x"})
    assert refusal.value.setting == setting


def test_each_file_of_a_folder_is_read_with_the_settings_and_its_times_are_kept(saved, tmp_path):
    for name in ("ann", "bo"):
        saved("время!тон\n0!0\n1.000!skip\n2.000!1,5\n".encode("cp1251"), f"{name}.csv")
    table = read_annotations(
        tmp_path, separator="!", decimal=",", encoding="cp1251", missing=[0, "skip"], time="время"
    )
    np.testing.assert_equal(table["time"].tolist(), [0, 1000, 2000] * 2)
    np.testing.assert_equal(table["value"].tolist(), [np.nan, np.nan, 1.5] * 2)


def test_a_role_is_taken_only_by_a_reader_that_finds_its_column(saved):
    roles = {"rater": "externalpid", "time": "time", "value": "Y"}
    pagan = read_annotations(saved(PAGAN), roles=roles)
    assert set(pagan["rater"]) == {"+49"} and pagan.attrs["taken"] == ["rater"]
    folder = read_annotations(saved("t,x,y\n0,1,2\n", "clip/ann.csv").parent, roles=roles)
    assert folder["value"].tolist() == [2] and folder.attrs["taken"] == ["value"]
    assert read_annotations(saved("time,y\n0,1\n"), roles=roles).attrs["taken"] == []


def test_what_a_log_does_not_state_is_recorded(saved):
    assumed = read_annotations(saved(PAGAN)).attrs["reading"]["assumed"]
    assert (assumed["format"], assumed["mode"]) == ("pagan", "RankTrace")
    assert "last" in assumed["attempts"] and "ExternalPID" in assumed["rater"]
    given = read_annotations(saved(PAGAN), mode="gtrace").attrs["reading"]["assumed"]
    assert given["mode"] == "gtrace, as given"
