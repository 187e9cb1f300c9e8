"""Turns the option specifications into Typer parameters, so that no flag is listed twice."""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from pcareport import terminal
from pcareport.options import DEFAULTS, SPECS, flag

Command = Callable[..., None]

_TYPES = {"text": str, "texts": list[str], "flag": bool, "integer": int, "path": Path}
_VERBOSITY = {"quiet": "Print errors only.", "verbose": "Print every step, and tracebacks."}


def switch(*declarations: str, help: str, **more: Any) -> Any:
    return typer.Option(*declarations, help=help, metavar="", **more)


def in_panels(*panels: str) -> list[str]:
    return [name for name, spec in SPECS.items() if spec.panel in panels]


def with_flags(names: Iterable[str] = ()) -> Callable[[Command], Command]:
    """Give a command the named options, --quiet and --verbose, and run it with the terminal attached.

    The command's `**given` holds only what the user typed, so that a config file can supply the rest.
    """
    generated = [_parameter(name) for name in names]
    switches = [
        _keyword(name, bool, switch(flag(name), f"-{name[0]}", help=text), False)
        for name, text in _VERBOSITY.items()
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(quiet: bool, verbose: bool, **values: Any) -> None:
            with terminal.attached(quiet=quiet, verbose=verbose):
                command(**{name: value for name, value in values.items() if value is not None})

        own = [p for p in signature(command).parameters.values() if p.kind != Parameter.VAR_KEYWORD]
        run.__signature__ = signature(command).replace(parameters=own + generated + switches)  # type: ignore[attr-defined]
        return run

    return decorate


def _parameter(name: str) -> Parameter:
    spec, default = SPECS[name], DEFAULTS[name]
    text = spec.help
    if spec.choices:
        text += f" Takes {', '.join(c if c.isalnum() else repr(c) for c in spec.choices)}."
    elif spec.kind == "texts":
        text += " May be repeated."
    if default not in (None, ()) and spec.kind != "flag":
        text += f" Default: {','.join(default) if isinstance(default, tuple) else default}."
    declaration = f"{flag(name)}/{flag('no_' + name)}" if default is True else flag(name)
    metavar = "" if spec.kind == "flag" else spec.metavar or "CHOICE"
    option = typer.Option(
        declaration, help=text, metavar=metavar, rich_help_panel=spec.panel, show_default=False
    )
    return _keyword(name, _TYPES[spec.kind] | None, option, None)


def _keyword(name: str, kind: Any, option: Any, default: Any) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])
