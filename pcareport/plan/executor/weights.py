"""The steps for the column that says how much each row counts."""

import operator
from dataclasses import replace
from functools import partial

import numpy as np

from pcareport.errors import InputError
from pcareport.plan import findings
from pcareport.plan.cells.cleaned import Outcome
from pcareport.plan.chunks import RowFilter
from pcareport.plan.executor.state import Selected
from pcareport.plan.request import Request
from pcareport.plan.source import Weighting
from pcareport.read.cells.block import Block
from pcareport.support.arrays import Floats


def require_weights(request: Request, state: Selected) -> None:
    at, used = state.roles.one("weight"), state.used
    if at is None or (used.numbers[at] == used.rows and used.low[at] >= 0):
        return
    rows = state.cleaned.blocks.fold(partial(_faulty, at), lambda first, second: (first + second)[:6]) or []
    which = (
        f"row {rows[0]:,}"
        if len(rows) == 1
        else f"rows {', '.join(map(str, rows[:5]))}{' and more' * (len(rows) > 5)}"
    )
    raise InputError(
        f"The weight {request.names[at]!r} is negative, missing or not a number in {which}. "
        "Correct that, or give such a row the weight 0 to leave it out."
    )


def _faulty(at: int, block: Block) -> list[int]:
    return list(block.rows[~(block.numbers[:, at] >= 0)][:6].tolist())


def attach_weights(request: Request, state: Selected) -> Outcome[Selected]:
    """Sampling weights are scaled to a mean of 1, so that their size changes nothing."""
    if (at := state.roles.one("weight")) is None:
        return state, []
    rows, name, largest = state.used.rows, request.names[at], float(state.used.high[at])
    sums = state.cleaned.blocks.fold(partial(_sums, at, largest, state.chunker.rows), operator.add)
    assert sums is not None, "there are rows in use"
    total, squares = sums.tolist()
    frequency = state.entry(at).kind == "frequency"
    effective = total * largest if frequency else total**2 / squares
    if effective < 3 and not request.recipe:
        raise InputError(
            f"With the weights in {name!r}, the rows count for only {effective:.2g}. A PCA needs three."
        )
    unit = 1 if frequency else total * largest / rows
    chunker = replace(state.chunker, weight=(at, unit))
    found = findings.RowsWeighted(name, frequency, round(effective), rows)
    return replace(state, chunker=chunker, weighting=Weighting(name, frequency, effective, unit)), [found]


def _sums(at: int, unit: float, rows: RowFilter | None, block: Block) -> Floats:
    weights = block.numbers[rows(block) if rows else slice(None), at] / unit
    return np.array([weights.sum(), weights @ weights])
