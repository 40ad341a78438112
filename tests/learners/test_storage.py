import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import ordinal_affect as oa
from ordinal_affect.features.personal.context import TemporalContext
from ordinal_affect.learners import BlendRanker, CalibratedRanker, FusionRanker, PersonalRanker
from ordinal_affect.learners.storage import MODEL_FILE

rows = np.arange(60)
TABLE = pd.DataFrame({"subject": rows % 3, "start": rows, "a": np.sin(rows), "b": np.cos(rows * 7)})
X, Y = TABLE[["a", "b"]], oa.from_ratings(TABLE.a + np.sin(rows * 3), groups=TABLE.subject)
ON_FEATURES = {
    "linear": make_pipeline(SimpleImputer(), StandardScaler(), PCA(2), oa.RankSVM()),
    "search": GridSearchCV(oa.RankSVM(kernel="rbf"), {"C": [1, 2]}, cv=oa.SubjectSplit(2)),
    "process": oa.GPRanker(n_components=10),
    "boosted": oa.BoostedRanker(n_estimators=3),
    "ordinal": oa.OrdinalRegression(),
    "forest": oa.PairwiseRanker(RandomForestClassifier(2), max_pairs=50),
    "neighbours": oa.PairwiseRanker(KNeighborsClassifier(), max_pairs=50),
    "pointwise": oa.PointwiseRanker(HistGradientBoostingRegressor(max_iter=3)),
    "blend": CalibratedRanker(BlendRanker([oa.RankSVM()])),
    "fusion": FusionRanker(oa.RankSVM(), {"first": "a", "second": "b"}),
}
ON_TABLE = {
    "people": make_pipeline(TemporalContext(9), oa.SubjectScaler(method="rank"), oa.RankSVM()),
    "personal": PersonalRanker(make_pipeline(oa.SubjectScaler(), oa.RankSVM())),
    "group": PersonalRanker(oa.RankSVM(), level="group", n_clusters=2),
}


def double(values):
    return 2 * values


@pytest.mark.parametrize("name", ON_FEATURES | ON_TABLE)
def test_a_saved_model_predicts_the_same(name, tmp_path):
    data = X if name in ON_FEATURES else TABLE
    model = (ON_FEATURES | ON_TABLE)[name].fit(data, Y)
    oa.save_model(model, tmp_path / "model")
    loaded = oa.load_model(tmp_path / "model")
    np.testing.assert_allclose(loaded.predict(data), model.predict(data), rtol=0, atol=1e-12)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_file_of_format_version_1_predicts_as_it_did():
    models, expected = oa.load_model(Path(__file__).parent / "stored" / "version-1.model")
    windows = np.sin(np.arange(60 * 32).reshape(60, 1, 32) ** 2)
    assert len(models) == 17
    for name, model in models.items():
        data = windows if name == "signal" else TABLE if name in ON_TABLE else X
        np.testing.assert_allclose(model.predict(data), expected[name], atol=1e-5, err_msg=name)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_every_learner_saved_by_the_first_release_predicts_as_it_did():
    stored = oa.load_model(Path(__file__).parent / "stored" / "release-0.1.0.model")
    windows = np.sin(np.arange(60 * 32).reshape(60, 1, 32) ** 2)
    inputs = {"features": X, "table": TABLE, "windows": windows, "people": X.join(TABLE.subject)}
    assert len(stored) == 31
    for name, (kind, model, expected) in stored.items():
        np.testing.assert_allclose(model.predict(inputs[kind]), expected, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("function", [os.getcwd, oa.save_model, double])
def test_a_file_that_names_foreign_code_is_refused(function, tmp_path):
    payload = skops.io.dumps(FunctionTransformer(function))
    MODEL_FILE.write(tmp_path / "model", {}, {"model.skops": payload})
    with pytest.raises(oa.InputError, match=f"foreign code.*{function.__name__}"):
        oa.load_model(tmp_path / "model")


def test_a_pickle_is_never_opened(tmp_path):
    (tmp_path / "model").write_bytes(pickle.dumps(oa.RankSVM()))
    with pytest.raises(oa.InputError, match="not a model file"):
        oa.load_model(tmp_path / "model")


def test_a_user_s_own_function_is_stored_by_name_once_they_vouch_for_it(tmp_path):
    model, name = FunctionTransformer(double), f"{__name__}.double"
    with pytest.raises(oa.InputError, match="trusted="):
        oa.save_model(model, tmp_path / "model")
    assert not list(tmp_path.iterdir())
    oa.save_model(model, tmp_path / "model", trusted=[name])
    assert oa.load_model(tmp_path / "model", trusted=[name]).transform(4) == 8
