"""The steps that choose the rows and the variables of the PCA, and refuse a table that has too few."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from pcareport.errors import InputError
from pcareport.plan import findings
from pcareport.plan import thresholds as th
from pcareport.plan.cells.cleaned import Outcome
from pcareport.plan.chunks import RowFilter
from pcareport.plan.clocks import timed
from pcareport.plan.detectors.categories import possible_variables
from pcareport.plan.detectors.long_table import seems_long
from pcareport.plan.executor.description import labels_in_use
from pcareport.plan.executor.state import Roles, Selected
from pcareport.plan.record import Scale
from pcareport.plan.request import Request
from pcareport.plan.rescaling import Rescaling
from pcareport.plan.resolver import Resolved
from pcareport.plan.source import COUNTS
from pcareport.plan.transforms import Chain, chain_named
from pcareport.read import limits
from pcareport.read.cells.block import Block
from pcareport.read.findings import SHOWN
from pcareport.read.fold import merged
from pcareport.read.margins import Margins
from pcareport.read.profile import Profile, positions, profile_block
from pcareport.support import shell
from pcareport.support.finding import Finding
from pcareport.support.reasons import Reason

_Used = tuple[Profile | None, list[int]]
"""The profile of the rows that stay, and the numbers of the first that do not."""


def as_planned(request: Request, resolved: Resolved) -> Selected:
    """Every row in use, and each column in its role."""
    evidence, steps = (
        resolved.evidence,
        [name for name in request.options.transform if name not in ("none", "diff")],
    )
    steps += ["diff"] * bool(resolved.plan.table.changes)
    transform = request.recipe.chain if request.recipe else chain_named(",".join(steps) or None)
    chunker = replace(timed(evidence), transform=transform, totalled=resolved.sort in COUNTS)
    return Selected(resolved, Roles.of(evidence.draft), evidence.profile, chunker)


def rescalings(request: Request, state: Selected, columns: list[int]) -> dict[str, Rescaling]:
    """Of those of the columns that the plan divides or transforms."""
    entries, used = {at: state.entry(at) for at in columns}, state.used
    return {
        request.names[at]: Rescaling.fitted(request.names[at], entry, used.low[at], used.high[at])
        for at, entry in entries.items()
        if entry.per or entry.transform not in (None, "none")
    }


def transformed_columns(request: Request, state: Selected) -> Iterator[Finding]:
    """What became of single columns, and in new rows, where their values left a transform's domain."""
    chunker, names = state.chunker, request.names
    if request.recipe:
        outside = chunker.transform.rescaler.outside(
            state.used.low[chunker.inputs], state.used.high[chunker.inputs]
        )
        yield from findings.ValuesOutsideDomain.if_any(
            names, [chunker.inputs[at] for at in positions(outside)], divided=False
        )
    every = {**chunker.transform.rescalings, **chunker.number_scales.rescalings}
    kinds: dict[tuple[Scale, str | None, str | None, bool], list[int]] = {}
    ours = {reason.text(): reason.value for reason in (Reason.LONG_TAIL, Reason.GROWS_BY_SHARES)}
    for at in () if request.every_row else (at for at in state.roles.numeric() if names[at] in every):
        own, because = every[names[at]], ours.get(state.entry(at).reason or "")
        compared = names[at] not in chunker.transform.rescalings
        kinds.setdefault((own.transform, own.per, because, compared), []).append(at)
    for (transform, per, because, compared), columns in kinds.items():
        shifted = sum(bool(every[names[at]].plus) for at in columns)
        # A supplementary column's reason is that of its role.
        given = {state.entry(at).reason for at in columns}
        reason = given.pop() if len(given) == 1 and not compared else None
        yield from findings.ColumnsTransformed.if_any(
            names,
            columns,
            transform=transform,
            per=per,
            shifted=shifted,
            because=because,
            reason=None if because else reason,
            compared=compared,
        )


def require_rows(request: Request, state: Selected) -> None:
    if (
        state.used.is_numeric.sum() + len(state.roles.categorical) >= 2
    ):  # Otherwise the lack of variables is the better message.
        _require_rows(state.used.rows, "", _fewest_rows(request))


def require_range(request: Request, state: Selected) -> None:
    used, transform = state.used, state.chunker.transform
    tiny = positions(~used.is_constant & (used.high - used.low < limits.SMALLEST_RANGE))
    spread_out = [
        at
        for at in state.roles.having("active")
        if transform.spreads_tiny_values or state.entry(at).transform == "log"
    ]
    if refused := set(tiny).intersection(state.roles.numeric()).difference(spread_out):
        raise InputError(
            f"The values of {request.names[min(refused)]!r} differ by less than "
            f"{limits.SMALLEST_RANGE:g}, which is too small to compute with. Save them in a smaller "
            "unit, use --transform log, or leave the column out with --exclude."
        )


def require_size(request: Request, state: Selected) -> None:
    terms = len(request.recipe.terms) if request.recipe else sum(state.chunker.widths)
    levels = sum(len(own.names) for own in state.chunker.indicated.values())
    limits.check_shape(state.used.rows, terms, levels=levels)


def drop_supplementary_columns(request: Request, state: Selected) -> Outcome[Selected]:
    unused = state.roles.having("group", "weight", "supplementary")
    return replace(state, roles=state.roles.ignoring(unused, Reason.NOT_IN_MODEL)), []


def drop_constant_columns(request: Request, state: Selected) -> Outcome[Selected]:
    constant = set(positions(state.used.is_constant)).intersection(state.roles.numeric())
    reason = Reason.CONSTANT_IN_ROWS_USED if state.chunker.rows else Reason.CONSTANT
    return replace(state, roles=state.roles.ignoring(constant, reason)), []


def keep_top_variables(request: Request, state: Selected) -> Outcome[Selected]:
    """Apply --top-variable, unless the transform is row-wise: that must wait for the rows to be chosen."""
    top, active = request.options.top_variable, state.roles.measurements()
    if top and state.chunker.transform.differences:
        raise InputError("--top-variable cannot rank changes. With --transform diff, choose with --columns.")
    if not top or top >= len(active) or state.chunker.transform.reads_all:
        return state, []
    return _keep_most_variable(request, _with_inputs(request, state, active))


def drop_rows(request: Request, state: Selected) -> Outcome[Selected]:
    """Leave out the rows with no value, or with any gap if --missing drop or the transform says so."""
    profile, blocks, transform = state.cleaned.profile, state.cleaned.blocks, state.chunker.transform
    weight = state.roles.one("weight")
    has_zeros = weight is not None and profile.low[weight] == 0
    drops = request.options.missing == "drop"
    columns = state.roles.measurements() if transform.row_wise and not drops else state.roles.having("active")
    counts = {
        at: labels_in_use(request, state, at) for at in state.roles.active_categories() if at in columns
    }
    rows = RowFilter(
        columns, drops or transform.row_wise, {at: list(own) for at, own in counts.items()}, weight
    )
    full = (
        np.array([sum(counts[at].values()) if at in counts else profile.numbers[at] for at in columns])
        == profile.rows
    )
    has_gaps = not (full.all() if rows.complete else full.any())
    if not has_gaps and not has_zeros:
        return state, []
    used, dropped = blocks.fold(partial(_used_rows, rows, blocks.counted), _merge_used) or (None, [])
    found = findings.RowsDropped(
        count=profile.rows - (used.rows if used else 0),
        reason="transform"
        if transform.row_wise and not counts
        else "incomplete"
        if rows.complete
        else "empty",
        rows=request.examples(dropped),
        gaps=has_gaps,
        zero_weights=bool(has_zeros),
    )
    causes = {
        "transform": f" without a gap, as {transform.name} needs. --exclude the emptiest columns",
        "incomplete": " without a gap. Use --missing impute, or --exclude the emptiest columns",
        "empty": " with any value",
    }
    _require_rows(
        profile.rows - found.count,
        causes[found.reason] if has_gaps else " with a weight above zero",
        _fewest_rows(request),
    )
    if not used or not dropped:
        return state, []
    return replace(state, used=used, chunker=replace(state.chunker, rows=rows)), [found]


def fix_variables(request: Request, state: Selected) -> Outcome[Selected]:
    """Make the active columns the transform's inputs. A row-wise one may read more of them than it keeps."""
    state = _with_inputs(request, state, state.roles.measurements())
    chain = state.chunker.transform
    for at in (at for at, step in enumerate(chain.steps) if step.learn):
        chain = chain.having_learnt(at, _margins(state, replace(chain, steps=chain.steps[:at])))
    state = replace(state, chunker=replace(state.chunker, transform=chain))
    return _keep_most_variable(request, state) if chain.reads_all else (state, [])


def use_saved_variables(request: Request, state: Selected) -> Outcome[Selected]:
    """Take the variables that the model has, in its order."""
    assert request.recipe is not None
    chunker = _with_inputs(request, state, [at for at in request.stated.only if at in request.fitted]).chunker
    if request.recipe.inputs:
        places = {request.names[column]: at for at, column in enumerate(chunker.inputs)}
        chunker = replace(chunker, kept=[places[name] for name in request.recipe.variables if name in places])
    roles = state.roles.ignoring(set(chunker.inputs) - set(chunker.variables), Reason.TRANSFORM_INPUT)
    return replace(state, roles=roles, chunker=chunker), []


def _with_inputs(request: Request, state: Selected, inputs: list[int]) -> Selected:
    if state.chunker.transform.name and not inputs:
        raise InputError(
            "--transform is for numeric variables, and all of these are categories. Leave it out."
        )
    chain = state.chunker.transform
    chain = chain if request.recipe else replace(chain, rescalings=rescalings(request, state, inputs))
    chain = chain.reading(
        [request.names[at] for at in inputs], np.array([state.used.low, state.used.high])[:, inputs]
    )
    return replace(state, chunker=replace(state.chunker, inputs=inputs, transform=chain, kept=None))


def _margins(state: Selected, chain: Chain) -> Margins:
    chunker = replace(state.chunker, transform=chain, indicated={})
    summarise = partial(chunker.then, lambda chunk: Margins.of(chunk.values, chunk.weights))
    margins = state.cleaned.blocks.fold(summarise, Margins.merge)
    assert margins is not None, "there are rows in use"
    return margins


def _keep_most_variable(request: Request, state: Selected) -> Outcome[Selected]:
    """Ignore the inputs that are constant once transformed, and those beyond --top-variable."""
    chunker, inputs = state.chunker, state.chunker.inputs
    top = request.options.top_variable or len(inputs)
    spread = _margins(state, chunker.transform)
    flat = spread.variance <= (th.FLAT_VARIANCE if chunker.transform.row_wise else 0)
    kept = [at for at in spread.most_variable(top) if not flat[at]]
    chunker = replace(chunker, kept=kept if len(kept) < len(inputs) else None)
    roles = state.roles.ignoring(set(inputs) - set(chunker.variables), Reason.NOT_TOP_VARIABLE)
    roles = roles.ignoring([inputs[at] for at in positions(flat)], Reason.CONSTANT_AFTER_TRANSFORM)
    state = replace(state, roles=roles, chunker=chunker)
    require_variables(request, state)
    return state, [findings.TopVariable(len(kept), of=len(inputs))] if top < len(inputs) else []


def _fewest_rows(request: Request) -> int:
    """A baseline can judge a single row."""
    return 1 if request.recipe else 3


def _require_rows(rows: int, cause: str, fewest: int) -> None:
    if rows < fewest:
        needs = "A PCA needs at least three rows" if fewest > 1 else "A batch needs a row"
        raise InputError(f"{needs}, and the table has {rows}{cause}.")


def require_variables(request: Request, state: Selected) -> None:
    names, reasons, top = request.names, state.roles.reasons, request.options.top_variable
    if len(active := state.roles.having("active")) >= 2:
        return
    others = [f"{name!r} ({reasons[at].text(top)})" for at, name in enumerate(names) if at not in active]
    listed = f" Not used: {', '.join(others[:6])}{' and more' if others[6:] else ''}." if others else ""
    remedy = "If any of these is a measurement, name the variables with --columns."
    if len(names) == 1:
        remedy = "If the file has more columns, check --delimiter and --header."
    elif long := seems_long(state.resolved.evidence, sure=False):
        options = shell.join(["--names-from", long.names_from, "--values-from", long.values_from])
        remedy = f"The table looks long, with one value in each row. If it is, add {options}."
    elif not request.stated.only and len(active) + len(possible_variables(state.resolved.evidence)) >= 2:
        remedy = "To analyse the categories too, add --mixed."
    found = f"only {names[active[0]]!r}" if active else "none"
    raise InputError(f"A PCA needs at least two numeric columns, and there is {found}.{listed} {remedy}")


def _used_rows(rows: RowFilter, counted: tuple[int, ...], block: Block) -> _Used:
    keep = rows(block)
    profile = profile_block(block.take(keep), counted) if keep.any() else None
    return profile, block.rows[~keep][:SHOWN].tolist()


def _merge_used(left: _Used, right: _Used) -> _Used:
    return merged([left[0], right[0]], Profile.merge), (left[1] + right[1])[:SHOWN]
