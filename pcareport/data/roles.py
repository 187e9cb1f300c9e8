"""Each column's role: what the options say, and otherwise what its kind calls for."""

from dataclasses import dataclass, field

from pcareport.data import limits
from pcareport.data.choices import Choices
from pcareport.data.kinds import NUMERIC, Columns, Kind
from pcareport.data.source import Role
from pcareport.errors import InputError

_GROUP_LEVELS = 20
_ID_KINDS = (Kind.NAMES, Kind.IDENTIFIERS, Kind.ROW_NUMBERS)
_GROUP_RANK = {"group": 0, "category": 1, "design": 2, "id": 3, "entity": 3, "calendar": 3, "year": 3}


@dataclass
class Roles:
    kinds: list[Kind]
    roles: list[Role]
    reasons: list[str]
    categorical: set[int] = field(default_factory=set)

    def give(self, at: int, role: Role, reason: str, *, categorical: bool = False) -> None:
        self.roles[at], self.reasons[at] = role, reason
        (self.categorical.add if categorical else self.categorical.discard)(at)

    def having(self, role: Role) -> list[int]:
        return [at for at, given in enumerate(self.roles) if given == role]

    def one(self, role: Role) -> int | None:
        return self.roles.index(role) if role in self.roles else None


def assign_roles(
    names: list[str], columns: Columns, choices: Choices, joined: range, *, saved: bool
) -> Roles:
    """`joined` are the columns from the metadata, and `saved` says that a model chose the active ones."""
    kinds = columns.kinds()
    result = Roles(kinds, ["ignored"] * len(kinds), [kind.value for kind in kinds])
    for at, kind in enumerate(kinds):
        if at in choices.exclude:
            result.give(at, "ignored", "named in --exclude")
        elif at == choices.id:
            result.give(at, "id", "named in --id" if not saved else "names the rows")
        elif at == choices.group:
            _check_levels(names[at], columns.labels(at), "--group")
            result.give(at, "group", "named in --group", categorical=True)
        elif at in columns.measured:
            result.give(at, "active", "a variable of the saved model" if saved else "named in --columns")
        elif at in choices.supplementary:
            categorical = not columns.profile.is_numeric[at] or kind in (Kind.CODES, Kind.CATEGORY)
            if categorical:
                _check_levels(names[at], columns.labels(at), "--supplementary")
            result.give(at, "supplementary", "named in --supplementary", categorical=categorical)
        elif kind in NUMERIC and at in joined:
            result.give(at, "supplementary", "numeric, from the metadata")
        elif kind in NUMERIC and choices.columns:
            result.give(at, "ignored", "not in the saved model" if saved else "not named in --columns")
        elif kind in NUMERIC:
            result.roles[at] = "active"
        elif kind in (Kind.CATEGORY, Kind.CODES) or (kind is Kind.YEARS and _is_few(columns.labels(at))):
            result.give(at, "supplementary", kind.value, categorical=True)
    if choices.id is None:
        _choose_id(result, columns, choices)
    return result


def _is_few(labels: dict[str, int]) -> bool:
    return 1 < len(labels) <= min(_GROUP_LEVELS, sum(labels.values()) / 2)


def _check_levels(name: str, labels: dict[str, int], flag: str) -> None:
    if len(labels) > limits.NAMED_LEVELS:
        raise InputError(
            f"{flag}: the column {name!r} has more than {limits.NAMED_LEVELS:,} different values, "
            "which is the limit for a category. Choose another column, or combine its values."
        )


def _choose_id(result: Roles, columns: Columns, choices: Choices) -> None:
    """Names beat numbers, and a column that tells all rows apart beats one that does not."""
    ranks = {}
    for at, kind in enumerate(result.kinds):
        is_time = kind in (Kind.DATES, Kind.YEARS)
        if result.roles[at] == "ignored" and at not in choices.exclude and (kind in _ID_KINDS or is_time):
            labels = columns.labels(at)
            repeats = 10 * len(labels) < 9 * sum(labels.values())
            if labels and not (repeats and kind is not Kind.NAMES) and not (is_time and at > 0):
                marked = at in columns.raw.row_labels or columns.hints[at] in ("id", "index", "entity")
                position = columns.hints[at] == "index" and kind is not Kind.NAMES
                ranks[at] = (is_time, repeats, position, not marked, kind is Kind.ROW_NUMBERS, at)
    if ranks:
        result.roles[min(ranks, key=ranks.__getitem__)] = "id"


def choose_group(result: Roles, columns: Columns, choices: Choices, sizes: dict[int, int]) -> None:
    """`sizes` has each category's number of levels. What was studied comes before how it was measured."""
    ranks = {
        at: (size > _GROUP_LEVELS, _GROUP_RANK.get(columns.hints[at] or "", 1), at)
        for at, size in sizes.items()
        if at not in choices.supplementary
        and (size <= _GROUP_LEVELS or columns.hints[at] == "group")
        and result.kinds[at] is not Kind.YEARS
    }
    if ranks and choices.group is None:
        result.roles[min(ranks, key=ranks.__getitem__)] = "group"
