"""pingouin, loaded on first use and kept from rounding."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


@contextmanager
def unrounded_pingouin() -> Iterator[ModuleType]:
    """Suspend pingouin's global options, by which it rounds intervals and a user may round more."""
    import pingouin

    saved = dict(pingouin.options)
    pingouin.options.clear()
    pingouin.options["round"] = None
    try:
        yield pingouin
    finally:
        pingouin.options.update(saved)
