"""From a pipeline and a table to a column of scores."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from ordinal_affect.core.columns import find_column, fold, has_column
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, counted, preview
from ordinal_affect.core.reading import note, note_file, with_reading
from ordinal_affect.core.result import Result
from ordinal_affect.core.roles.values import refuse_stray_features, without_missing
from ordinal_affect.evaluation.compare.methods import keys_read
from ordinal_affect.io.writing import SUFFIXES
from ordinal_affect.learners.missing_codes import MissingCodes
from ordinal_affect.learners.storage import load_model
from ordinal_affect.reporting.blocks import Paragraph, Section
from ordinal_affect.reporting.views import page_view
from ordinal_affect.studies.analysis import Analysis, takes
from ordinal_affect.studies.outputs import of_group
from ordinal_affect.studies.predict.inputs import model_inputs
from ordinal_affect.studies.predict.options import PredictOptions
from ordinal_affect.studies.results import Results


@dataclass(frozen=True, eq=False)
class Scores(Result):
    """A table's rows with their scores, as `table`."""

    table: pd.DataFrame

    @property
    def answer(self) -> str:
        """How many rows were scored."""
        return f"Scored {counted(len(self.table), 'row')}."

    def to_frame(self) -> pd.DataFrame:
        """Return the table."""
        return self.table


@page_view.register
def _sections(result: Scores) -> list[Section]:
    return [Section("Scores", [Paragraph(result.answer)])]


@takes(PredictOptions)
def score_table(model: Any, data: Any, name: str = "score", **options: Any) -> pd.DataFrame:
    """Return the columns of a table that a model does not read, and its scores.

    Parameters
    ----------
    model : estimator or path
        With `by`, a dict with each group's model, or the path that `fit` was given.
    data : path, DataFrame, or a list of those
    name : str, default="score"
        The column of scores, unless `column` names it.
    **options
        Those of `ordinal-affect predict`.

    Examples
    --------
    >>> from ordinal_affect import datasets, studies
    >>> data = datasets.simulate_study(n_subjects=4, n_features=3).data
    >>> model, _ = studies.fit_table(data, target="rating", features="f_")
    >>> score_table(model, data).columns[-1]
    'score'
    """
    checked = PredictOptions.checked({"column": name, **options, "model": model})
    scores = Predict(checked).run(data)[0]
    return with_reading(scores.table, scores.reading)


class Predict(Analysis[PredictOptions]):
    """Scoring with one model, or with each group's."""

    endings = SUFFIXES

    @cached_property
    def models(self) -> dict[Any, Any]:
        """The models by their file or their group; a single one is under None."""
        source: Any = self.options.model
        if not isinstance(source, Path):
            return dict(source) if isinstance(source, Mapping) else {None: source}
        start, dot, endings = source.name.partition(".")
        by_group = self.options.by is not None and not source.exists()
        beside = source.parent.glob("*") if by_group else ()
        files = [
            f for f in beside if f.name.startswith(f"{start}-") and f.name.endswith(dot + endings)
        ]
        note_file(source)
        return {file.name: load_model(file) for file in files} or {None: load_model(source)}

    def inputs(self, parts: list[Any]) -> list[Path]:
        return [path for path in super().inputs(parts) if path.exists()]

    def is_label(self) -> Callable[[Hashable], bool]:
        numeric = {"time", "start", "end"}
        for model in self.models.values():
            numeric |= set(map(fold, _features(model)))
        return lambda name: fold(name) not in numeric

    def answer(self, table: Any) -> Result:
        result = super().answer(table)
        if not isinstance(result, Results):
            return result
        for each in result.values():
            for text in each.notes:
                note(text)
        scored = pd.concat([each.table for each in result.values()])
        in_order = table.index.is_unique and table.index[table.index.isin(scored.index)]
        return Scores(scored if in_order is False else scored.loc[in_order])

    def analyse(self, table: pd.DataFrame, options: PredictOptions) -> Result:
        model = self._model_of(table.attrs.get("group"))
        keys, features = keys_read(model), _features(model)
        steps = [step for _, step in getattr(model, "steps", [])]
        marks = [mark for step in steps if isinstance(step, MissingCodes) for mark in step.marks]
        present = [name for name in features if has_column(table, name)]
        X = model_inputs(without_missing(table, present, marks)[0], model.feature_names_in_, keys)
        _refuse_stray(X[features], steps)
        rest = table.drop(columns=[find_column(table, name) for name in features])
        if has_column(rest, options.column):
            raise InputError(
                f"The table already has a column {options.column!r}. Choose another name with "
                f"{keyword('column')}.",
                setting="column",
            )
        return Scores(rest.assign(**{options.column: model.predict(X)}))

    def _model_of(self, group: Any) -> Any:
        source = self.options.model
        key = of_group(source, group).name if isinstance(source, Path) else group
        if (model := self.models.get(None, self.models.get(key))) is None:
            raise InputError(f"There is no model for it, only {preview(self.models)}. Fit one.")
        return model


def _features(model: Any) -> list[Hashable]:
    if not hasattr(model, "feature_names_in_") or not hasattr(model, "predict"):
        raise InputError(
            "This is not a model that knows its features by name. Fit it to a DataFrame, or with "
            "ordinal-affect fit.",
            setting="model",
        )
    keys = keys_read(model)
    return [name for name in model.feature_names_in_ if name not in keys]


def _refuse_stray(X: pd.DataFrame, steps: list[Any]) -> None:
    """A few rows cannot show what is usual, so the training data's range is set beside them."""
    values = X.to_numpy(np.float64)
    first = next((step for step in steps if not isinstance(step, MissingCodes)), None)
    if isinstance(first, StandardScaler) and first.with_mean and first.with_std:
        values = np.vstack([values, first.mean_ + np.linspace(-3, 3, 9)[:, None] * first.scale_])
    refuse_stray_features(values, X.columns.tolist(), X.index)
