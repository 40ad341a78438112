"""A table to convert, and which of its columns the options name."""

from typing import Any

import pandas as pd

from ordinal_affect.core.columns import column, column_names, fold, has_column
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.result import Result
from ordinal_affect.core.roles.labels import label_codes

_TIMED = "stimulus rater time value"


class Job:
    """A table and the options given for it. An option that names a column defaults to its name."""

    def __init__(self, data: pd.DataFrame, options: dict[str, Any]) -> None:
        self.data, self.options = data, options
        self.results: list[Result] = []
        self.notes: list[str] = []

    def given(self, names: str) -> dict[str, Any]:
        return {name: self.options[name] for name in names.split() if name in self.options}

    def has(self, name: Any) -> bool:
        return has_column(self.data, name)

    def name(self, role: str) -> Any:
        """Give an optional column's name: None if it is absent by default, or declared "none"."""
        name = self.options.get(role, role if self.has(role) else None)
        return (
            None if isinstance(name, str) and fold(name) == "none" and not self.has(name) else name
        )

    def needed(self, role: str) -> pd.Series:
        return column(self.data, self.options.get(role, role), f"--{role}")

    def optional(self, role: str) -> pd.Series | None:
        return None if self.name(role) is None else self.needed(role)

    def several(self, role: str) -> list[pd.Series]:
        return [column(self.data, name, f"--{role}") for name in column_names(self.name(role))]

    def required(self, name: str, meaning: str) -> Any:
        if name not in self.options:
            raise InputError(f"Give --{name}: {meaning}.")
        return self.options[name]

    def rows(self) -> dict[str, Any]:
        """Describe a table with a row per item: who is held out, what is compared, the labels."""
        people = [name for name in ("subject", "rater") if self.has(name)]
        if people and self.name("groups") is None and "groups" not in self.options:
            self.options["groups"] = people[0]
            self.notes.append(f"Pairs stay within each {people[0]}; --groups none lifts that.")
        elif self.name("groups") is None and "groups" not in self.options:
            self.notes.append(
                "Pairs are not kept within people. If the rows are several people's, name their "
                "column as --groups."
            )
        groups, within, keys = self.optional("groups"), self.several("within"), self.several("item")
        for key in keys:
            label_codes(key)  # refuses an empty label, and one spelled in two ways
        for extra in [*within, *([] if groups is None else [groups])]:
            if keys and pd.concat(keys, axis=1).duplicated().any():
                keys = keys if any(key.name == extra.name for key in keys) else [extra, *keys]
        items = pd.concat(keys, axis=1) if keys else self.data.index.rename("row")
        return {"groups": groups, "within": within or None, "items": items}

    def timed(self) -> dict[str, Any]:
        """Name the columns of traces or events. One is absent only if no other could be it."""
        names = {role: self.options.get(role, role) for role in _TIMED.split()}
        for role, name in self.given(_TIMED).items():
            tool = self.data.attrs.get("format", "table")
            if tool != "table" and self.has(role) and not self.has(name) and fold(name) != "none":
                raise InputError(
                    f"A {tool} file is read into the columns {preview(self.data.columns)}, so "
                    f"there is no {name!r}. Leave out --{role}."
                )
        spare = set(map(fold, self.data.columns)) - set(map(fold, names.values()))
        for role in ("stimulus", "rater"):
            if self.name(role) is None and (role in self.options or not spare):
                names[role] = None
        return names
