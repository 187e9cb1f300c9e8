"""Each column's role: what the options say, and otherwise what its kind calls for."""

from dataclasses import dataclass, field

from pcareport.data import limits
from pcareport.data.cells.levels import Levels
from pcareport.data.cells.spelling import TRUTH
from pcareport.data.infer.hints import IDENTIFYING, label_hint
from pcareport.data.infer.kinds import NUMERIC, Columns, Kind
from pcareport.data.infer.named_columns import Choices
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

    def because(self, *reasons: str) -> list[int]:
        return [at for at, given in enumerate(self.reasons) if given in reasons]

    def numeric(self) -> list[int]:
        """The columns whose numbers are used."""
        return sorted({*self.having("active"), *self.having("supplementary")} - self.categorical)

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
        _choose_id(result, columns, choices, marked_only=saved)
    return result


def _is_few(labels: dict[str, int]) -> bool:
    return 1 < len(labels) <= min(_GROUP_LEVELS, sum(labels.values()) / 2)


def _check_levels(name: str, labels: dict[str, int], flag: str) -> None:
    if len(labels) > limits.NAMED_LEVELS:
        raise InputError(
            f"{flag}: the column {name!r} has more than {limits.NAMED_LEVELS:,} different values, "
            "which is the limit for a category. Choose another column, or combine its values."
        )


def _choose_id(result: Roles, columns: Columns, choices: Choices, *, marked_only: bool) -> None:
    """A column that tells all rows apart beats one that does not, and names beat bare row numbers."""
    ranks = {}
    for at, kind in enumerate(result.kinds):
        is_time = kind in (Kind.DATES, Kind.YEARS)
        if result.roles[at] != "ignored" or at in choices.exclude or not (kind in _ID_KINDS or is_time):
            continue
        labels, hint = columns.labels(at), columns.hints[at]
        repeats = 10 * len(labels) < 9 * sum(labels.values())
        marked = at in columns.raw.row_labels or hint in IDENTIFYING
        if (repeats and kind is not Kind.NAMES) or (is_time and at > 0) or (marked_only and not marked):
            continue
        is_position = hint != "id" and (
            kind is Kind.ROW_NUMBERS or (hint == "index" and kind is not Kind.NAMES)
        )
        if labels:
            ranks[at] = (is_time, repeats, is_position, not marked, at)
    if ranks:
        result.roles[min(ranks, key=ranks.__getitem__)] = "id"


def choose_group(result: Roles, columns: Columns, choices: Choices, levels: dict[int, Levels]) -> None:
    """What was studied comes before how it was measured, and before yes-or-no flags."""
    ranks = {}
    for at, found in levels.items():
        hint, many = label_hint(columns.raw.names[at]), len(found.names) > _GROUP_LEVELS
        if at in choices.supplementary or result.kinds[at] is Kind.YEARS or (many and hint != "group"):
            continue
        is_flag = all(name.lower() in TRUTH for name in found.names)
        ranks[at] = (many, _GROUP_RANK.get(hint or "", 2 if is_flag else 1), at)
    if ranks and choices.group is None:
        result.roles[min(ranks, key=ranks.__getitem__)] = "group"
