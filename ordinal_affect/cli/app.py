"""The `ordinal-affect` program: its commands, and how a user's mistake ends it."""

import atexit
import gc
import importlib
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from functools import partial

import typer

from ordinal_affect.cli import commands
from ordinal_affect.cli.spelling import flag_spelling
from ordinal_affect.core.conduct import conducted
from ordinal_affect.core.errors import InputError

app = typer.Typer(
    help="Preferences, learning and reliability for emotion annotations.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(lambda: None)
for module in pkgutil.iter_modules(commands.__path__):
    app.command(module.name)(importlib.import_module(f"{commands.__name__}.{module.name}").command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A user's mistake is one message and exit status 2."""
    if arguments is None:
        # The process is ours, and would spend a fifth of a short run collecting among its imports.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    spell = partial(
        flag_spelling, ["missing", "scale", "level", "raters", "columns", "rater", "item"]
    )
    with warnings.catch_warnings(), conducted(spell=spell):
        warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
        try:
            app(arguments, prog_name="ordinal-affect")
        except (InputError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            raise SystemExit(2) from None
