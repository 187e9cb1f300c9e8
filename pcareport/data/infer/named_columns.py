"""The columns that the options, or a saved model, name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import combinations

from pcareport.data.cells.spelling import ROW_NAMES, clean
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
    weights: int | None = None

    @property
    def labels(self) -> set[int]:
        return {at for at in (self.group, self.id) if at is not None}


def _places(names: Sequence[str]) -> dict[str, int]:
    """A blank name can always be given by its place, the first one too."""
    places = {name: at for at, name in enumerate(names)}
    return {"column 1": 0} | places if places.get(ROW_NAMES) == 0 else places


def matching(names: Sequence[str], wanted: str, places: dict[str, int] | None = None) -> list[int]:
    """A column's own name wins.

    Otherwise it is a list with commas, a range A1:O5, or a pattern with * or ?.
    """
    places, wanted = places or _places(names), clean(wanted)
    if wanted in places:
        return [places[wanted]]
    if "," in wanted and all(parts := [matching(names, item, places) for item in wanted.split(",")]):
        return [at for part in parts for at in part]
    for colon in re.finditer(":", wanted):
        first, last = (places.get(end.strip()) for end in (wanted[: colon.start()], wanted[colon.end() :]))
        if first is not None and last is not None:
            return list(range(min(first, last), max(first, last) + 1))
    return [at for at, name in enumerate(names) if fnmatchcase(name, wanted)]


def _find_all(names: Sequence[str], wanted: Sequence[str], flag: str) -> dict[int, bool]:
    """Each column's position, and whether it was spelt out."""
    places, found = _places(names) if wanted else {}, dict[int, bool]()
    for item in map(clean, wanted):
        listed = [part.strip() for part in re.split("[,:]", item)]
        if not (columns := matching(names, item, places)):
            lacking = [part for part in listed if not matching(names, part, places)]
            unknown = lacking[0] if 0 < len(lacking) < len(listed) else item
            raise InputError(f"{flag}: there is no column {unknown!r}. {suggest(unknown, names)}")
        spelt = {places.get(part.strip()) for part in (item, *item.split(","))}
        found |= {at: found.get(at, False) or at in spelt for at in columns}
    return found


def find_one(names: Sequence[str], name: str, flag: str) -> int:
    found = list(_find_all(names, [name], flag))
    if len(found) > 1:
        raise InputError(f"{flag} takes one column, not {len(found)}.")
    return found[0]


def _model_columns(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    exact = _places(names)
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
        flag: {} if name is None else {find_one(names, name, flag): True}
        for flag, name in (("--group", options.group), ("--id", options.id), ("--weights", options.weights))
    }
    named["--exclude"] = _find_all(names, options.exclude, "--exclude")
    named["--supplementary"] = _find_all(names, options.supplementary, "--supplementary")
    if recipe:
        named["the model"] = columns = dict.fromkeys(
            _model_columns(names, recipe.inputs or recipe.variables), True
        )
        own = _places(names).get(recipe.id or "")
        if own is not None and not any(own in found for found in named.values()):
            named["--id"] = named["--id"] or {own: True}
    else:
        named["--columns"] = columns = dict(sorted(_find_all(names, options.columns, "--columns").items()))
    # A range or a pattern gives way to a name that is spelt out, and else to the option listed before it.
    for (flag, found), (other, others) in combinations(named.items(), 2):
        for at in sorted(found.keys() & others.keys()):
            if found[at] and others[at] and (flag, other) != ("--group", "--supplementary"):
                raise InputError(
                    f"Both {flag} and {other} name the column {names[at]!r}. It can have one role."
                )
            del (others if found[at] or not others[at] else found)[at]
    if options.columns and not columns:
        raise InputError("Every column that --columns matches has another role. Name the variables.")
    return NamedColumns(
        group=next(iter(named["--group"]), None),
        id=next(iter(named["--id"]), None),
        weights=next(iter(named["--weights"]), None),
        columns=tuple(columns),
        exclude=frozenset(named["--exclude"]),
        supplementary=frozenset(named["--supplementary"]),
    )
