import hashlib
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from ordinal_affect import from_ratings
from ordinal_affect.core.cache_keys import code_digest, digest, file_digest, library_versions

WIDE = pd.DataFrame(np.zeros((2, 300))).add_prefix("f_")


def levels(*order):
    return pd.Series(pd.Categorical(["low", "high"], order, ordered=True))


def times(factor):
    return lambda value: factor * value


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (WIDE, WIDE.rename(columns={"f_150": "other"})),
        (WIDE, WIDE.set_axis([1, 0])),
        (pd.Series([1, "a"]), pd.Series(["1", "a"])),
        (levels("low", "high"), levels("high", "low")),
        (np.arange(5000), np.arange(5000) + (np.arange(5000) == 2500)),
        (np.zeros((2, 3)), np.zeros((3, 2))),
        (from_ratings([1, 2, 3]), from_ratings([1, 2, 3], margin=1)),
        (times(2), times(3)),
    ],
)
def test_a_small_difference_changes_the_digest(first, second):
    assert digest(first) != digest(second)


def test_what_preferences_have_computed_does_not_change_their_digest():
    y = from_ratings([1, 2, 3])
    before = digest(y)
    y.summary()
    assert digest(y) == before


def test_another_process_gets_the_same_digest():
    value = "pd.DataFrame({'clip': ['a', 'b'], 'start': [0.0, 1.5]}), {'rate': 4}, code_digest()"
    script = "import pandas as pd; from ordinal_affect.core.cache_keys import *;"
    other = subprocess.check_output(
        [sys.executable, "-c", f"{script} print(digest({value}))"],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        text=True,
    )
    table = pd.DataFrame({"clip": ["a", "b"], "start": [0.0, 1.5]})
    assert other.strip() == digest(table, {"rate": 4}, code_digest())


def test_files_and_libraries(tmp_path):
    (tmp_path / "file").write_bytes(b"abc")
    assert file_digest(tmp_path / "file") == hashlib.sha256(b"abc").hexdigest()
    assert library_versions(["numpy", "not-installed"]) == {"numpy": np.__version__}
