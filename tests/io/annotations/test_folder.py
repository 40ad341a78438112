import numpy as np
import pytest

from ordinal_affect.core.errors import InputError, OrdinalAffectWarning
from ordinal_affect.io import read_annotations, read_trace_folder

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "content",
    [
        "Time(sec),Data\n0,3\n1.5,4\n",
        "0\t3\n1.5\t4\n",
        "0.0   3\n1.5   4\n",
        "Pilot\n\nrating;time\n3;0\n4;1,5\n",
        "time_ms,value,remarks\n0,3,ok\n1500,4,\n",
        "sentiment,t_ms\n3,0\n4,1500\n",
        ",t,v\n0,0,3\n1,1.5,4\n",
        "Time (min),v\n0,3\n0.025,4\n",
    ],
)
def test_a_trace_is_seconds_and_values(saved, content):
    table = read_trace_folder(saved(content, "clip/ann.txt").parent)
    assert table.to_numpy().tolist() == [["clip", "ann", 0, 3], ["clip", "ann", 1.5, 4]]


def test_subfolders_are_stimuli_and_stray_files_are_skipped(saved, tmp_path):
    for name in ("a/01.csv", "a/1.CSV", "b/01.csv"):
        saved("0,1\n", name)
    for name in ("README.txt", "a/._01.csv", "a/~$1.xlsx", "a/clip.mp4"):
        saved("not a trace", name)
    owners = read_annotations(tmp_path)[["stimulus", "rater"]].to_numpy().tolist()
    assert owners == [["a", "01"], ["a", "1"], ["b", "01"]]


def test_a_pattern_finds_the_labels(saved, tmp_path):
    saved("t,X,Y\n0,1,2\n", "ann/clip_arousal.csv")
    saved("t,X,Y\n0,3,4\n", "ann/clip_valence.csv")
    with pytest.warns(OrdinalAffectWarning, match="clip_valence"):
        table = read_trace_folder(tmp_path, pattern="{rater}/{stimulus}_arousal.csv")
    assert table.iloc[0].to_dict() == {
        "stimulus": "clip",
        "rater": "ann",
        "time": 0,
        "x": 1,
        "y": 2,
    }
    with pytest.raises(InputError, match="both give rater 'ann'"):
        read_trace_folder(tmp_path, pattern="{rater}/{stimulus}_*.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("5,0\n3,1\n4,2\n", "not the time"),
        ("t,v\n0,1\n1,x\n", r"ann\.csv.*'x'.*row 3"),
        ("v\n1\n", "one column"),
        ("frame,value\n0,1\n1,2\n", "named as the time"),
        ("time,frame\n0,1\n1,2\n", "named as the value"),
        ("time,confidence,emotion\n0,1,joy\n1,2,fear\n", "named as the value"),
        ("Onset (s),Duration,intensity\n0,1,3\n", "episodes"),
        ("start_time,end_time,label\n0,1,joy\n", "episodes"),
        ("5,7,fear\n20,22,anger\n", "episodes"),
    ],
)
def test_mistakes_name_the_file(saved, tmp_path, content, message):
    saved(content, "ann.csv")
    with pytest.raises(InputError, match=message):
        read_trace_folder(tmp_path)


def test_real_traces_match_numpy(shared):
    folder = shared / "data/booth_green/annotation_tasks/TaskA/AnnotationData/annotations_raw"
    traces = read_annotations(folder).groupby("rater")
    assert len(traces) == 10
    for rater, rows in traces:
        expected = np.loadtxt(folder / f"{rater}.csv", delimiter=",", skiprows=1)
        np.testing.assert_array_equal(rows[["time", "value"]], expected)


def test_the_columns_and_the_unit_that_were_taken_are_recorded(saved, tmp_path):
    saved("Data,Time (ms)\n3,0\n", "ann.csv")
    assumed = read_annotations(tmp_path).attrs["reading"]["assumed"]
    expected = {"time": "column 'Time (ms)'", "time unit": "ms", "value": "column 'Data'"}
    assert assumed.items() >= (expected | {"format": "folder"}).items()


def test_arousal_and_valence_do_not_become_one_value(saved, tmp_path):
    saved("time,arousal\n0,3\n", "ann.csv")
    saved("time,valence\n0,3\n", "bo.csv")
    with pytest.raises(InputError, match="mixes traces of 'arousal', 'valence'"):
        read_trace_folder(tmp_path)
