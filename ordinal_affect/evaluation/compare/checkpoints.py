"""Finished folds on disk, under a name that changes with anything they depend on."""

import hashlib
import inspect
import sys
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from pickle import PicklingError
from typing import Any

import joblib
import numpy as np
import pandas as pd

import ordinal_affect
from ordinal_affect.core.errors import InputError
from ordinal_affect.core.files import FilePath, atomic_path
from ordinal_affect.evaluation.compare.fitting import Outcome, Plan
from ordinal_affect.preferences.container import Preferences

FORMAT_VERSION = 1


class Checkpoints:
    """A folder of folds. One is reused only for the same data, settings, code and libraries."""

    def __init__(self, folder: FilePath, plan: Plan) -> None:
        self._folder = Path(folder).expanduser()
        if self._folder.exists() and not self._folder.is_dir():
            raise InputError(f"checkpoint must be a folder, but '{folder}' is a file.")
        libraries = [version(name) for name in ("numpy", "scipy", "scikit-learn", "torch")]
        try:
            essence = _essence(plan)
        except (PicklingError, TypeError) as error:
            raise InputError(
                "A method holds something whose changes cannot be seen, such as an open file, so "
                "a stored fold could be stale. Run it without a checkpoint."
            ) from error
        self._key = joblib.hash([FORMAT_VERSION, _own_code(), libraries, essence], "sha1")

    def load(self, job: Any) -> Outcome | None:
        """Give a stored fold, or None if it is absent or damaged."""
        try:
            with self._path(job).open("rb") as file, np.load(file, allow_pickle=False) as stored:
                return dict(stored)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None

    def save(self, job: Any, outcome: Outcome) -> None:
        """Store a fold."""
        with atomic_path(self._path(job)) as path:
            np.savez(path, **outcome)  # type: ignore[arg-type]

    def _path(self, job: Any) -> Path:
        return self._folder / f"fold-{joblib.hash([self._key, _essence(job)], 'sha1')}.npz"


@cache
def _own_code() -> str:
    sources = sorted(Path(ordinal_affect.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _essence(value: Any, seen: tuple[int, ...] = ()) -> Any:
    """Reduce a value to what decides its behaviour, free of caches and addresses."""
    if id(value) in seen:
        return None
    inner = partial(_essence, seen=(*seen, id(value)))
    if isinstance(value, Preferences):
        pairs = value.pairs
        names = inspect.signature(type(pairs)).parameters
        return inner([[getattr(pairs, name) for name in names], value.item_settings()])
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index):
        return repr(getattr(value, "columns", None)), inner(
            pd.util.hash_pandas_object(value).values
        )
    if getattr(value, "ndim", 0) == 3:  # possibly on disk, so read a few windows at a time
        starts = range(0, value.shape[0], 256)
        return [inner(np.asarray(value[np.arange(value.shape[0])[at : at + 256]])) for at in starts]
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return repr(value.tolist())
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
    return (
        repr(value) if isinstance(value, str | bytes | float | int | None) else joblib.hash(value)
    )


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
