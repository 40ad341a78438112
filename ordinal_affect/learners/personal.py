"""General, group and personal models as one estimator."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.columns import find_column, key_column, select_columns
from ordinal_affect.core.errors import InputError
from ordinal_affect.core.roles.labels import label_codes
from ordinal_affect.core.settings import check_choice, check_number
from ordinal_affect.learners.base import MetaRanker
from ordinal_affect.learners.wrapping import seeded_clone


class PersonalRanker(MetaRanker):
    """Fit everyone together, then each person or each group of similar people.

    An item's utility is ``share * own + (1 - share) * general``, where `own` is the model of its
    person or group, and ``share = n / (n + shrinkage)`` for the `n` items with pairs that this
    model was fitted on. Someone new gets the general model or, at the group level, the model of
    the nearest group.

    Parameters
    ----------
    ranker : ranker or pipeline
        It finds the person in the index of its `X`, so it may begin with a `SubjectScaler`.
    level : {"personal", "group", "general"}, default="personal"
    subject : column or index level of X, default="subject"
    shrinkage : float, default=20.0
        The number of items at which a person's own model counts half. 0 trusts it wholly.
    n_clusters : int, default=3
        The number of groups, found by k-means on people's standardised profiles.
    traits : column names or patterns, optional
        What a profile holds; these columns are not features. By default a profile is the
        person's mean of every feature.
    random_state : int, default=0

    Attributes
    ----------
    general_ : the model of everyone
    models_ : dict
        For each person or group number, its model and its share.
    clusters_ : dict
        Each training person's group, at the group level.
    """

    def __init__(
        self,
        ranker: Any,
        *,
        level: str = "personal",
        subject: Hashable = "subject",
        shrinkage: float = 20.0,
        n_clusters: int = 3,
        traits: str | Sequence[Hashable] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.ranker = ranker
        self.level = level
        self.subject = subject
        self.shrinkage = shrinkage
        self.n_clusters = n_clusters
        self.traits = traits
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        """Fit to a table that says whose each row is."""
        check_choice("level", self.level, ["personal", "group", "general"])
        check_number("shrinkage", self.shrinkage, at_least=0)
        X, y = self._training_table(X, y)
        features, people, traits = self._parts(X)
        self.general_ = seeded_clone(self.ranker, self.random_state).fit(features, y)
        if self.level == "group":
            self._cluster(traits.groupby(people).mean())
        self.models_ = {}
        for owner, rows in self._owners(people, traits).items():
            own = y[rows]
            if n_items := int(np.count_nonzero(np.add(*own.pairs.wins_and_losses))):
                model = seeded_clone(self.ranker, self.random_state).fit(features.iloc[rows], own)
                self.models_[owner] = (model, n_items / (n_items + self.shrinkage))
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        """Give each item's utility, comparable within a person."""
        check_is_fitted(self)
        features, people, traits = self._parts(X)
        utility = np.array(self.general_.predict(features), dtype=np.float64)
        for owner, rows in self._owners(people, traits).items():
            if owner in self.models_:
                model, share = self.models_[owner]
                utility[rows] += share * (model.predict(features.iloc[rows]) - utility[rows])
        return utility

    def _parts(self, X: pd.DataFrame) -> tuple[pd.DataFrame, Any, pd.DataFrame]:
        """Split a table into its features, each row's person, and what profiles are made of."""
        codes, names = label_codes(key_column(X, self.subject, "subject"))
        if self.subject not in X.index.names:
            X = X.set_index(find_column(X, self.subject), append=True)
        X = X.drop(columns=self.subject, errors="ignore")
        traits = [] if self.traits is None else select_columns(X, self.traits, "traits")
        return X.drop(columns=traits), names.to_numpy()[codes], X[traits] if traits else X

    def _cluster(self, profiles: pd.DataFrame) -> None:
        check_number("n_clusters", self.n_clusters, at_least=1, whole=True)
        if len(profiles) < self.n_clusters:
            raise InputError(
                f"{len(profiles)} people cannot form {self.n_clusters} groups. Lower n_clusters."
            )
        k_means = KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
        imputer = SimpleImputer(keep_empty_features=True)
        self.clusterer_ = make_pipeline(StandardScaler(), imputer, k_means)
        groups = self.clusterer_.fit_predict(profiles).tolist()
        self.clusters_ = dict(zip(profiles.index.tolist(), groups, strict=True))

    def _owners(self, people: Any, traits: pd.DataFrame) -> dict[Hashable, Any]:
        """Give the rows of each person or group that may have a model of its own."""
        if self.level == "general":
            return {}
        owners = pd.Series(people)
        if self.level == "group":
            profiles = traits.groupby(people).mean()
            nearest = dict(zip(profiles.index, self.clusterer_.predict(profiles), strict=True))
            owners = owners.map(nearest | self.clusters_)
        codes, names = pd.factorize(owners)
        return dict(zip(names.tolist(), owners.groupby(codes).indices.values(), strict=True))
