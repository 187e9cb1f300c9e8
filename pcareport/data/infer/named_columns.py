"""The columns that the options, or a saved model, name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from pcareport.data.cells.spelling import clean
from pcareport.data.source import Recipe
from pcareport.errors import InputError, suggest
from pcareport.options import Options


@dataclass(frozen=True)
class NamedColumns:
    """Positions in the table."""

    group: int | None = None
    id: int | None = None
    columns: tuple[int, ...] = ()
    exclude: frozenset[int] = frozenset()
    supplementary: frozenset[int] = frozenset()

    @property
    def labels(self) -> set[int]:
        return {at for at in (self.group, self.id) if at is not None}


def _find_all(names: Sequence[str], wanted: Sequence[str], flag: str) -> list[int]:
    positions = {name: at for at, name in enumerate(names)} if wanted else {}
    found = []
    for name in map(clean, wanted):
        listed = [name] if name in positions else [item.strip() for item in name.split(",")]
        if lacking := [item for item in listed if item not in positions]:
            unknown = lacking[0] if listed[0] in positions else name
            raise InputError(f"{flag}: there is no column {unknown!r}. {suggest(unknown, names)}")
        found += [positions[item] for item in listed]
    return found


def _find_one(names: Sequence[str], name: str | None, flag: str) -> list[int]:
    found = _find_all(names, [] if name is None else [name], flag)
    if len(found) > 1:
        raise InputError(f"{flag} takes one column, not {len(found)}.")
    return found


def _model_columns(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    exact = {name: at for at, name in enumerate(names)}
    folded: dict[str, list[int]] = {}
    for name in exact.keys() - set(wanted):
        folded.setdefault(name.casefold(), []).append(exact[name])
    matches = {name: [exact[name]] if name in exact else folded.pop(name.casefold(), []) for name in wanted}
    if lacking := [name for name, found in matches.items() if len(found) != 1]:
        listed = ", ".join(map(repr, lacking[:8])) + (f" and {len(lacking) - 8} more" if lacking[8:] else "")
        spare = [name for name in names if name not in matches]
        advice = suggest(lacking[0], spare) if spare else ""
        raise InputError(
            f"The model needs {listed}, which the data lacks. "
            + (advice if advice.startswith("Did") else "Add or rename the columns.")
        )
    return [found[0] for found in matches.values()]


def find_named_columns(names: Sequence[str], options: Options, recipe: Recipe | None) -> NamedColumns:
    named = {
        "--group": _find_one(names, options.group, "--group"),
        "--id": _find_one(names, options.id, "--id"),
        "--exclude": _find_all(names, options.exclude, "--exclude"),
        "--supplementary": _find_all(names, options.supplementary, "--supplementary"),
    }
    if recipe:
        named["the model"] = columns = _model_columns(names, recipe.inputs or recipe.variables)
        if recipe.id in names and not any(names.index(recipe.id) in found for found in named.values()):
            named["--id"] = named["--id"] or [names.index(recipe.id)]
    else:
        named["--columns"] = columns = sorted(set(_find_all(names, options.columns, "--columns")))
    for (flag, found), (other, others) in combinations(named.items(), 2):
        if (both := set(found) & set(others)) and (flag, other) != ("--group", "--supplementary"):
            raise InputError(
                f"Both {flag} and {other} name the column {names[min(both)]!r}. It can have one role."
            )
    return NamedColumns(
        group=next(iter(named["--group"]), None),
        id=next(iter(named["--id"]), None),
        columns=tuple(columns),
        exclude=frozenset(named["--exclude"]),
        supplementary=frozenset(named["--supplementary"]) - set(named["--group"]),
    )
