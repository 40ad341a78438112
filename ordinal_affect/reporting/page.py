"""Sections as one HTML page that needs no network and runs no script."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2

from ordinal_affect.reporting.images import figure_url
from ordinal_affect.reporting.opening import Part
from ordinal_affect.reporting.tables import grid


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ordinal_affect.reporting"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(
        grid=grid, figure_url=figure_url, kind=lambda block: type(block).__name__.lower()
    )
    return environment.get_template("page.html")


def render(record: dict[str, Any], parts: Sequence[Part]) -> str:
    """Fill the page with the report's record (title, notices, inputs, ...) and its parts."""
    # Each entry is a heading's level, its text and the blocks below it.
    entries: list[tuple[int, str, list[Any]]] = []
    for part in parts:
        level = 3 if part.title else 2
        entries += [(2, part.title, [])] if part.title else []
        entries += [(level, each.title, each.blocks) for each in part.sections if each.blocks]
    return _template().render(record, entries=entries)
