"""The step that takes a correlation or covariance matrix for what it is."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pcareport.errors import InputError
from pcareport.options import DEFAULTS, flag
from pcareport.plan import findings
from pcareport.plan.cells.cleaned import Cleaned
from pcareport.plan.record import ColumnPlan, Plan
from pcareport.plan.request import Request
from pcareport.plan.resolver import planned_options
from pcareport.plan.source import Column, Matrix, Recipe, Table
from pcareport.plan.stated import stated_by
from pcareport.read import limits
from pcareport.read.cells.block import Block
from pcareport.read.cells.spelling import unique_names
from pcareport.read.layout.matrix import completed, find_square, semi_definite
from pcareport.read.profile import positions
from pcareport.read.thresholds import MATRIX_MARGIN
from pcareport.support.arrays import Floats
from pcareport.support.finding import Finding
from pcareport.support.reasons import Reason

_FOR_ROWS = (
    "ranks",
    "group",
    "id",
    "supplementary",
    "mixed",
    "weights",
    "fail_on_outliers",
    "top_variable",
    "metadata",
    "where",
    "drop_row",
    "time",
    "unit",
)


def read_matrix(
    request: Request, state: Cleaned, name: str, file: str | None, sha256: Callable[[], str]
) -> Matrix | None:
    """None for a table of rows."""
    options, found = request.options, _matrix(request, state)
    if found is None:
        if options.observations:
            raise InputError(
                "--observations is for a correlation or covariance matrix, and this table is not square and "
                "symmetric. Leave it out: the rows of a table are counted."
            )
        return None
    matrix, names, others = found
    kind: findings.MatrixKind = "correlation" if np.allclose(np.diag(matrix), 1) else "covariance"
    if request.recipe:
        raise InputError(
            f"The table is a {kind} matrix, so it has no rows to score or to compare with a model."
        )
    given = [flag(one) for one in _FOR_ROWS if getattr(options, one) != DEFAULTS[one]]
    if given := given + ["--transform"] * bool(options.chain or request.plan.table.changes):
        raise InputError(f"The table is a {kind} matrix, and {given[0]} needs rows of data. Leave it out.")
    own = {name: entry for name, entry in request.plan.columns.items() if name in names}
    stated = stated_by(names, options, replace(request.plan, columns=own), None)
    for at, entry in stated.entries.items():
        if (
            entry.role not in (None, "active", "ignored")
            or entry.per
            or entry.transform not in (None, "none")
        ):
            raise InputError(
                f"The table is a {kind} matrix, so a plan can only label or ignore {names[at]!r}."
            )
    excluded = stated.having("ignored")
    used = [at for at in stated.only or range(len(names)) if at not in excluded]
    if len(used) < 2:
        raise InputError("A PCA needs at least two variables. Check --columns and --exclude.")
    limits.check_shape(len(used), len(used))
    variables = [names[at] for at in used]
    matrix, lowest = semi_definite(matrix[np.ix_(used, used)], variables)
    if (rows := options.observations or 0) and rows <= len(used):
        raise InputError(
            f"--observations must be more than the {len(used)} variables for the tests to hold, not {rows}. "
            "Leave it out to analyse the matrix without them."
        )
    told: list[Finding] = [
        findings.MatrixRead(kind, options.observations, level="info" if rows else "warning")
    ]
    told += [] if lowest is None else [findings.MatrixMended(lowest)]
    left_out = {
        at: stated.reasons.get(at, Reason.NOT_IN_COLUMNS) for at in set(range(len(names))) - set(used)
    }
    columns = [
        *(
            Column(one, "ignored" if at in left_out else "active", left_out.get(at, Reason.IN_MATRIX))
            for at, one in enumerate(names)
        ),
        *(Column(one, "ignored", Reason.BESIDE_MATRIX) for one in others),
    ]
    entries = {
        one.name: replace(own.get(one.name, ColumnPlan()), role=one.role)
        for one in columns
        if one.name in request.names
    }
    recipe, present = Recipe(tuple(variables)), (rows,) * len(used)
    table = Table(
        name,
        file,
        sha256(),
        rows,
        rows,
        tuple(columns),
        recipe,
        present,
        findings=(*request.raw.findings, *told),
        plan=Plan(stated.table, planned_options(options), entries, request.plan.components),
        stated=request.plan,
    )
    return Matrix(table, matrix)


def _matrix(request: Request, state: Cleaned) -> tuple[Floats, list[str], list[str]] | None:
    """The cells, the variables' names, and the names of the other numeric columns."""
    profile, raw = state.profile, request.raw
    if raw.as_written or abs(profile.rows - raw.joined.start) > MATRIX_MARGIN:
        return None
    # The last column of a triangle may hold only a dash.
    wordy = positions(profile.words > np.maximum(profile.numbers, 1))
    naming = [*wordy, *raw.row_labels, *[0] * (not raw.names[0].strip())]
    columns = [at for at in range(raw.joined.start) if at not in naming]

    def cells(block: Block) -> list[tuple[Floats, list[str]]]:
        labels = block.ids(naming[0]).fill_null("").to_pylist() if naming else [""] * len(block)
        return [(block.numbers, labels)]

    parts = state.blocks.fold(cells, list.__add__) or []
    names = unique_names(raw.names)
    if not (square := find_square(names, columns, [label for _, labels in parts for label in labels])):
        return None
    rows, own, variables = square[0], square[1], unique_names(square[2])
    if len(variables) != len(rows):
        return None
    matrix = completed(np.vstack([numbers for numbers, _ in parts])[np.ix_(rows, own)], variables)
    return (
        None
        if matrix is None
        else (matrix, variables, [names[at] for at in columns if at not in own and profile.numbers[at]])
    )
