"""From a table to a fitted pipeline, and from a pipeline to a column of scores."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from ordinal_affect import learners
from ordinal_affect.convert.ratings import from_ratings
from ordinal_affect.core.columns import column, find_column, fold, has_column, numbers
from ordinal_affect.core.errors import InputError, counted, preview, warn
from ordinal_affect.core.result import Result
from ordinal_affect.core.scales import Scale
from ordinal_affect.core.settings import check_choice
from ordinal_affect.evaluation.compare.design import match_features
from ordinal_affect.evaluation.compare.methods import OTHER_RANKERS, keys_read
from ordinal_affect.features.personal.scaler import SubjectScaler
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.preferences.summary import PreferenceSummary

LEARNERS = ("RankSVM", *OTHER_RANKERS, "OrdinalRegression", "Ridge")


@dataclass(frozen=True)
class Training(Result):
    """What a model was fitted to."""

    learner: str
    features: list[Hashable]
    preferences: PreferenceSummary

    def to_frame(self) -> pd.DataFrame:
        """Give the counts of the training preferences."""
        return self.preferences.to_frame()

    def __str__(self) -> str:
        features = f"{counted(len(self.features), 'feature')} ({preview(self.features)})"
        return f"Fitted {self.learner} to {features}.\n{self.preferences}"


def make_learner(name: str, settings: Sequence[str], random_state: int) -> Any:
    """Make a learner from its name, and from settings written as `key=value`.

    >>> make_learner("ranksvm", ["C=0.1", "kernel=rbf"], random_state=0)
    RankSVM(C=0.1, kernel='rbf')
    """
    name = next((known for known in LEARNERS if fold(known) == fold(name)), name)
    check_choice("learner", name, LEARNERS)
    if name == "Ridge":
        ridge = RidgeCV([10.0**power for power in range(-2, 6)])
        learner = learners.PointwiseRanker(ridge, center=True)
    else:
        learner = getattr(learners, name)()
    known = [key for key in learner.get_params(deep=False) if key != "estimator"]
    chosen: dict[str, Any] = {"random_state": random_state} if "random_state" in known else {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if key not in known or not equals:
            raise InputError(
                f"{name} has no setting {setting!r}. Write key=value, with a key among "
                f"{preview(known, limit=20)}."
            )
        try:
            chosen[key] = json.loads(text.lower().replace("none", "null"))
        except ValueError:
            chosen[key] = text
    return learner.set_params(**chosen)


def fit_table(
    data: pd.DataFrame,
    learner: Any,
    *,
    features: Sequence[Hashable],
    target: Hashable | None,
    preferences: Preferences | None,
    subject: Hashable | None,
    within: Sequence[Hashable],
    margin: float,
    scale: Scale | None,
    time: Hashable | None,
    memory: float | None,
    scaling: str,
) -> tuple[Pipeline, Training]:
    """Fit a learner behind a scaler and an imputer, to a column of ratings or to preferences."""
    check_choice("scaling", scaling, ["global", "person"])
    if (target is None) == (preferences is None):
        raise InputError("Give either a target column of ratings, or a file of preferences.")
    if preferences is not None and (within or margin or scale or memory is not None):
        raise InputError("within, margin, scale and memory need a target column. Leave them out.")
    if subject is not None and not has_column(data, subject):
        if preferences is None:
            raise InputError(
                f"There is no column {subject!r} of people, within whom ratings are compared. "
                f'Name one of {preview(data.columns, limit=20)} as --subject, or pass --subject "" '
                "to compare all rows."
            )
        subject = None
    named = [target, subject, time, *within]
    taken = [find_column(data, name) for name in named if name is not None]
    names = match_features(data, features, taken)
    if target is not None and find_column(data, target) in names:
        raise InputError(f"The target {target!r} is among the features. Leave it out.")
    y = preferences or from_ratings(
        column(data, target),
        groups=None if subject is None else column(data, subject),
        within=[column(data, name) for name in within] or None,
        margin=margin,
        scale=scale,
        time=None if time is None else column(data, time),
        memory=memory,
    )
    if scaling == "person" and subject is None:
        raise InputError("Scaling by person needs their column. Name it as --subject.")
    scaler = SubjectScaler(find_column(data, subject)) if scaling == "person" else StandardScaler()
    imputer = SimpleImputer(keep_empty_features=True)
    model = make_pipeline(scaler, imputer, learner).set_output(transform="pandas")
    with np.errstate(invalid="ignore"):  # an empty feature has no mean, and ends up as 0
        model.fit(_inputs(data, [*names, *keys_read(model)], keys_read(model)), y)
    return model, Training(type(learner).__name__, names, y.summary())


def score_table(model: Any, data: pd.DataFrame, name: str) -> pd.DataFrame:
    """Give the columns of `data` that the model does not read, and its scores as `name`."""
    if not hasattr(model, "feature_names_in_") or not hasattr(model, "predict"):
        raise InputError(
            "The file does not hold a model that knows its features by name. Fit it to a "
            "DataFrame, or with ordinal-affect fit."
        )
    keys = keys_read(model)
    X = _inputs(data, model.feature_names_in_, keys)
    rest = data.drop(columns=[find_column(data, used) for used in X if used not in keys])
    if has_column(rest, name):
        raise InputError(f"The table already has a column {name!r}. Choose another with --column.")
    return rest.assign(**{name: model.predict(X)})


def _inputs(data: pd.DataFrame, names: Sequence[Hashable], keys: list[Hashable]) -> pd.DataFrame:
    if len(data) == 0:
        raise InputError("The table has a header but no rows. Export it again.")
    columns = {name: column(data, name, "a feature of the model") for name in names}
    X = pd.DataFrame(
        {name: cells if name in keys else numbers(cells) for name, cells in columns.items()},
        index=data.index,
    )
    if (empty := X.isna().sum()).any():
        warn(
            f"Features are missing in {counted(int(empty.sum()), 'cell')} "
            f"({preview(empty.index[empty > 0])}). A model made by fit uses their training mean."
        )
    return X
