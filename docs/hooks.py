"""Fill in the two reference pages from the code, so that they cannot fall behind it."""

import importlib

from ordinal_affect.cli.app import app


def command_reference():
    parent = app.context_class(app, info_name="ordinal-affect", terminal_width=88)
    for name, command in app.commands.items():
        text = command.get_help(command.context_class(command, parent, info_name=name))
        yield f"## {name}\n\n```text\n{text}\n```\n"


def api_reference(package):
    module = importlib.import_module(f"ordinal_affect.{package}")
    yield f"# {package}\n\n{module.__doc__} Import these from `{module.__name__}`.\n"
    for name in module.__all__:
        found = getattr(module, name)
        inherited = "    options: {inherited_members: true}\n" if name == "Preferences" else ""
        yield f"::: {found.__module__}.{found.__name__}\n{inherited}"


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri == "commands.md":
        return "\n".join([markdown, *command_reference()])
    if page.file.src_uri.startswith("api/"):
        return "\n".join(api_reference(page.file.name))
    return markdown
