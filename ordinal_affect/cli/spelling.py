"""How a setting is written on the command line."""

import re
from collections.abc import Collection
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from ordinal_affect.core.conduct import conducted, python_spelling


def flag(name: str) -> str:
    """Return the option that stands for a keyword."""
    return f"--{name.replace('_', '-')}"


def negation(name: str) -> str:
    """Return the option that turns a switch off."""
    return "--unpaired" if name == "paired" else flag(f"no_{name}")


def spelled_as_flags(options: Collection[str]) -> AbstractContextManager[None]:
    """Make the messages of a block name these settings as a command's options."""
    return conducted(spell=partial(flag_spelling, list(options)), between=" ")


def flag_spelling(options: Collection[str], name: str, value: Any) -> str:
    """Write a setting so that it can be pasted. A learner's own setting is none of `options`.

    >>> [flag_spelling(["missing"], "missing", v) for v in (..., [-99, "n/a"], ["Don't know"])]
    ['--missing', '--missing=-99,n/a', '--missing "Don\\'t know"']
    """
    if name not in options:
        return python_spelling(name, value)
    if value is ... or value is True:
        return flag(name)
    if value is False:
        return negation(name)
    if isinstance(value, dict):
        value = [f"{key}={each}" for key, each in value.items()]
    entries = value if isinstance(value, list | tuple) else ["none" if value is None else value]
    # An entry with a comma is quoted as in a CSV file.
    text = ",".join(f'"{entry}"' if "," in str(entry) else str(entry) for entry in entries)
    joint = "=" if text.startswith("-") else " "
    if re.search(r'["$`\\!]', text):
        return f"{flag(name)}{joint}'" + text.replace("'", "'\\''") + "'"
    return flag(name) + joint + (text if re.fullmatch(r"[-\w.,/:=%+]+", text) else f'"{text}"')
