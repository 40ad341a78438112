"""From a declared option to a parameter of a command, and from its text to its value."""

import csv
import json
import re
from pathlib import Path
from typing import Any, Literal

import click

from ordinal_affect.cli.spelling import flag, negation
from ordinal_affect.studies.options.model import Option
from ordinal_affect.studies.options.types import Member, choices, members

# The entries of these options hold commas of their own, so each needs its own flag.
_UNSPLIT = ("where",)
_WORDS = {"true": True, "false": False, "all": True}


def parameter(option: Option) -> click.Option:
    """Make the command's parameter. One that is not given has no value, not the default."""
    kinds = [member.kind for member in members(option.annotation)]
    names = [flag(option.name), *["-o"] * (option.name == "output")]
    remarks = [f"for {', '.join(option.kinds)}"] if option.kinds else []
    if option.default not in (None, False) or (option.default == 0 and kinds != [bool]):
        default = f"{option.default:g}" if isinstance(option.default, float) else option.default
        remarks.append(f"default: {str(default).lower() if kinds == [bool] else default}")
    remarks += ["none turns it off"] * option.nullable + ["required"] * option.required
    text = f"{option.help}  [{'; '.join(remarks)}]" if remarks else option.help
    if kinds == [bool]:
        switch = names[0] + f"/{negation(option.name)}" * (option.default is not False)
        return click.Option([switch, option.name], default=None, is_flag=True, help=text)
    return click.Option([*names, option.name], multiple=True, metavar=_shape(option), help=text)


def _shape(option: Option) -> str:
    kinds = {member.kind for member in members(option.annotation)}
    if kinds == {Literal}:
        return "|".join(choices(option.annotation))
    if option.role:
        return "COLUMNS" if list in kinds else "COLUMN"
    if option.name in _UNSPLIT or kinds == {str}:
        return "TEXT"
    shapes = {Path: "FILE", list: "A,B", str: "TEXT", float: "NUMBER", int: "N", dict: "A=B"}
    return next(shape for kind, shape in shapes.items() if kind in kinds)


def value_of(option: Option, texts: tuple[str, ...] | bool) -> Any:
    """Read what was typed for an option. What does not fit its type is left for the model's check.

    >>> from ordinal_affect.studies.reliability.options import ReliabilityOptions
    >>> declared = ReliabilityOptions.declared()
    >>> value_of(declared["missing"], ('-99, "a, b"', "007")), value_of(declared["lag"], ("a=1",))
    ([-99, 'a, b', '007'], {'a': 1})
    """
    if isinstance(texts, bool):
        return texts
    allowed = {member.kind: member for member in members(option.annotation)}
    if option.name in _UNSPLIT:
        return list(texts)
    if dict in allowed and all("=" in text for text in texts):
        entries = [entry for text in texts for entry in re.split(r",(?=[^,=\[\]]+=)", text)]
        pairs = [entry.partition("=") for entry in entries]
        inner = list(members(allowed[dict].arguments[1]))
        return {name.strip(): _single(text.strip(), inner) for name, _, text in pairs}
    if list in allowed:
        split = csv.reader((text.replace("\n", " ") for text in texts), skipinitialspace=True)
        entries = [entry.strip() for row in split for entry in row]
        if len(entries) > 1 or len(allowed) == 1:
            return [_single(entry, list(members(allowed[list].arguments[0]))) for entry in entries]
        texts = (*entries, "")[:1]
    return _single(texts[-1], list(members(option.annotation)))


def _single(text: str, allowed: list[Member]) -> Any:
    kinds = {member.kind for member in allowed}
    for word in (word for each in allowed if each.kind is Literal for word in each.arguments):
        if word == text.lower():
            return word
    if Any in kinds:
        try:
            return json.loads(text.lower().replace("none", "null"))
        except ValueError:
            return text
    if Path in kinds:
        return Path(text)
    if bool in kinds and float not in kinds and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    for number in (int, float) if float in kinds or str not in kinds else ():
        try:
            # Where text is allowed too, 007 and 1.10 are labels.
            if str not in kinds or str(number(text)) == text:
                return number(text)
        except ValueError:
            continue
    return text
