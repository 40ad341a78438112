"""Digests that change with anything that a stored result depends on.

A cache names its entries by `digest(inputs, settings, code_digest(), library_versions(...))`.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.files import FilePath


def digest(*contents: Any) -> str:
    """Return the SHA-256 of what some values hold, which is the same in every process.

    It looks inside arrays, tables, containers, dataclasses, estimators and the user's own
    functions. An object with a method `cache_content` stands for what that returns. Anything
    else is pickled, which raises `PicklingError` or `TypeError` if it cannot be.

    >>> digest({"window": 2}) == digest({"window": 2}) != digest({"window": "2"})
    True
    """
    return hashlib.sha256(_essence(contents).encode()).hexdigest()


def file_digest(path: FilePath) -> str:
    """Return the SHA-256 of a file's bytes, which can change while its date and size do not."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest() -> str:
    """Return a digest of this package's source."""
    return digest(*map(file_digest, sorted(Path(__file__).parents[1].rglob("*.py"))))


def library_versions(names: Iterable[str]) -> dict[str, str]:
    """Return the versions of those distributions that are installed, without importing them."""
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in names}
    return {name: library.version for name, library in found.items() if library}


def _essence(value: Any, seen: tuple[int, ...] = ()) -> Any:
    """Reduce a value to what decides its behaviour, free of caches and addresses."""
    if id(value) in seen:
        return None
    inner = partial(_essence, seen=(*seen, id(value)))
    if hasattr(type(value), "cache_content"):
        return inner(value.cache_content())
    if isinstance(value, pd.DataFrame):
        return inner([value.columns.tolist(), value.index, [cells for _, cells in value.items()]])
    if isinstance(value, pd.Series):
        return inner([value.index, pd.Index(value)])
    if isinstance(value, pd.MultiIndex):
        return inner([value.get_level_values(level) for level in range(value.nlevels)])
    if isinstance(value, pd.CategoricalIndex):
        return inner([value.name, value.categories, value.ordered, value.codes])
    if isinstance(value, pd.Index):
        return inner([value.name, value.to_numpy()])
    if getattr(value, "ndim", 0) == 3:  # possibly on disk, so read a few windows at a time
        starts = range(0, value.shape[0], 256)
        return [inner(np.asarray(value[np.arange(value.shape[0])[at : at + 256]])) for at in starts]
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return hashlib.sha256(repr(value.tolist()).encode()).hexdigest()
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, list | tuple):
        return repr([inner(entry) for entry in value])
    if isinstance(value, Mapping):
        return inner(list(value.items()))
    if isinstance(value, partial):
        return inner([value.func, value.args, value.keywords])
    if inspect.isfunction(value) or inspect.isclass(value):
        return inner(_code(value))
    if inspect.iscode(value):
        return inner([value.co_code, value.co_consts, value.co_names])
    if inspect.ismodule(value):
        return value.__name__
    if is_dataclass(value):
        return inner([getattr(value, each.name) for each in fields(value)])
    if hasattr(value, "get_params"):
        fitted = {name: part for name, part in vars(value).items() if name.endswith("_")}
        return inner([type(value), value.get_params(deep=False), fitted])
    if isinstance(value, str | bytes | float | int | None):
        return repr(value)
    import joblib

    return joblib.hash(value)


def _code(value: Any) -> list[Any]:
    """Name a library's function or class with its version; take the user's own apart."""
    package = (value.__module__ or "").partition(".")[0]
    module = sys.modules.get(package)
    place = getattr(module, "__file__", None) or ""
    if package in (*sys.stdlib_module_names, "ordinal_affect") or "-packages" in place:
        return [value.__module__, value.__qualname__, str(getattr(module, "__version__", ""))]
    if inspect.isclass(value):
        members = {
            name: getattr(member, "fget", None)
            or inspect.unwrap(getattr(member, "__func__", member))
            for name, member in vars(value).items()
            if not name.startswith(("_abc", "set_", "__dict", "__weakref", "__slotnames"))
        }
        return [value.__qualname__, value.__bases__, members]
    used = inspect.getclosurevars(value)
    return [value.__code__, value.__defaults__, value.__kwdefaults__, used.nonlocals, used.globals]
