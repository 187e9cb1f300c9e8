"""Turns the option specifications into Typer parameters, so that no flag is listed twice."""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, get_args, get_origin

import typer
from typer.models import OptionInfo

from pcareport.cli import terminal
from pcareport.options import DEFAULTS, SPECS, by_name, flag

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
        own = [p for p in signature(command).parameters.values() if p.kind != Parameter.VAR_KEYWORD]
        # Typer keeps only the last value of a repeated option, unless it is declared as a list.
        lists = {p.name: listed for p in own + generated if (listed := _as_list(p))}

        @wraps(command)
        def run(quiet: bool, verbose: bool, **values: Any) -> None:
            with terminal.attached(quiet=quiet, verbose=verbose):
                once = by_name((name, value) for name in lists for value in values.pop(name) or ())
                command(**once, **{name: value for name, value in values.items() if value is not None})

        parameters = [lists.get(p.name, p) for p in own + generated] + switches
        run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def _as_list(parameter: Parameter) -> Parameter | None:
    """None for an argument, a switch with no opposite, or an option that takes several values anyway."""
    declared, option = get_args(parameter.annotation)
    kind: Any = next((kind for kind in get_args(declared) if kind is not NoneType), declared)
    has_one_value = kind is bool and DEFAULTS.get(parameter.name) is not True
    if not isinstance(option, OptionInfo) or has_one_value or get_origin(kind) is list:
        return None
    return parameter.replace(annotation=Annotated[list[kind] | None, option], default=None)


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
