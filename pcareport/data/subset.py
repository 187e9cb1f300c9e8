"""Which rows and variables enter the PCA, once the columns have their roles."""

from dataclasses import replace
from functools import partial

import numpy as np

from pcareport.data import limits
from pcareport.data.cells.block import Block
from pcareport.data.chunks import Chunker, RowFilter
from pcareport.data.cleaning import Cleaning
from pcareport.data.decisions import SHOWN, Decisions
from pcareport.data.infer.kinds import Kind
from pcareport.data.infer.profile import Profile, profile_block
from pcareport.data.infer.roles import Roles
from pcareport.data.margins import Margins
from pcareport.data.source import Recipe
from pcareport.data.transforms import ROW_WISE, check_domain
from pcareport.errors import InputError
from pcareport.options import Options

_FEWEST_ROWS = 3
_CONSTANT_IN_USE = "the same value in every row used"
# A row-wise transform gives numbers near 1, so a smaller variance is only rounding.
_FLAT_VARIANCE = 1e-26

_Used = tuple[Profile | None, list[int]]


class Selection:
    def __init__(self, cleaning: Cleaning, roles: Roles, decisions: Decisions, options: Options) -> None:
        self._cleaning, self._roles, self._decisions, self._options = cleaning, roles, decisions, options
        self.used = cleaning.profile
        """The profile of the rows in use."""

    def afresh(self) -> Chunker:
        transform, top = self._options.transform, self._options.top_variable
        if self.used.is_numeric.sum() >= 2:
            self._require_rows(self.used.rows)
        self._set_aside_constants(Kind.CONSTANT.value)
        self._require_range(transform)
        # Variables come before rows where they can, so that gaps in a column that is left out cost no row.
        if top and top < len(self._roles.having("active")) and transform not in ROW_WISE:
            self._most_varying(self._chunker(self._roles.having("active"), transform, None), top)
        rows = self._row_filter(self._roles.having("active"), transform)
        self._set_aside_constants(_CONSTANT_IN_USE)
        chunker = self._chunker(self._roles.having("active"), transform, rows)
        if transform in ROW_WISE:
            kept = self._most_varying(chunker, top or len(chunker.inputs))
            chunker = replace(chunker, kept=kept if len(kept) < len(chunker.inputs) else None)
        limits.check_shape(self.used.rows, len(chunker.variables))
        constant = self._roles.because(Kind.CONSTANT.value, _CONSTANT_IN_USE)
        self._decisions.about_columns(
            "constant_columns", "info", [at for at in constant if self.used.numbers[at]]
        )
        return chunker

    def as_saved(self, recipe: Recipe, inputs: list[int], *, every_row: bool) -> Chunker:
        rows = None
        if not every_row:
            self._require_rows(self.used.rows)
            self._require_range(recipe.transform)
            rows = self._row_filter(inputs, recipe.transform)
            limits.check_shape(self.used.rows, len(recipe.variables))
        chunker = self._chunker(inputs, recipe.transform, rows)
        if recipe.inputs:
            positions = {name: at for at, name in enumerate(recipe.inputs)}
            chunker = replace(chunker, kept=[positions[name] for name in recipe.variables])
        for at in set(inputs) - set(chunker.variables):
            self._roles.give(at, "ignored", "used only in the transform")
        return chunker

    def _chunker(self, inputs: list[int], transform: str | None, rows: RowFilter | None) -> Chunker:
        names = [self._decisions.names[at] for at in inputs]
        check_domain(transform, names, self.used.low[inputs])
        return Chunker(inputs, transform, rows=rows)

    def _require_rows(self, rows: int, cause: str = "") -> None:
        if rows < _FEWEST_ROWS:
            raise InputError(f"A PCA needs at least three rows, and the table has {rows}{cause}.")

    def _require_range(self, transform: str | None) -> None:
        used = self.used
        tiny = np.flatnonzero(~used.is_constant & (used.high - used.low < limits.SMALLEST_RANGE)).tolist()
        logged = self._roles.having("active") if transform in ("log", "clr") else ()
        if refused := set(tiny).intersection(self._roles.numeric()).difference(logged):
            raise InputError(
                f"The values of {self._decisions.names[min(refused)]!r} differ by less than "
                f"{limits.SMALLEST_RANGE:g}, which is too small to compute with. Save them in a smaller "
                "unit, use --transform log, or leave the column out with --exclude."
            )

    def _require_variables(self) -> None:
        roles, names = self._roles, self._decisions.names
        if len(active := roles.having("active")) >= 2:
            return
        others = [f"{name!r} ({roles.reasons[at]})" for at, name in enumerate(names) if at not in active]
        listed = f" Not used: {', '.join(others[:6])}{' and more' if others[6:] else ''}." if others else ""
        remedy = "If any of these is a measurement, name the variables with --columns."
        if len(names) == 1:
            remedy = "If the file has more columns, check --delimiter and --header."
        found = f"only {names[active[0]]!r}" if active else "none"
        raise InputError(f"A PCA needs at least two numeric columns, and there is {found}.{listed} {remedy}")

    def _set_aside_constants(self, reason: str) -> None:
        for at in set(np.flatnonzero(self.used.is_constant).tolist()).intersection(self._roles.numeric()):
            self._roles.give(at, "ignored", reason)
        self._require_variables()

    def _row_filter(self, inputs: list[int], transform: str | None) -> RowFilter | None:
        profile, dropping = self._cleaning.profile, self._options.missing == "drop"
        rows = RowFilter(inputs, complete=dropping or transform in ROW_WISE)
        full = profile.numbers[inputs] == profile.rows
        if full.all() if rows.complete else full.any():
            return None
        summarise = partial(_used_rows, rows, self._cleaning.watched)
        used, dropped = self._cleaning.fold(summarise, _merge_used) or (None, [])
        if transform in ROW_WISE:
            reason, cause = (
                "transform",
                f"without a gap, as {transform} needs. --exclude the emptiest columns",
            )
        elif dropping:
            reason, cause = (
                "incomplete",
                "without a gap. Use --missing impute, or --exclude the emptiest columns",
            )
        else:
            reason, cause = "empty", "with any value"
        self._require_rows(used.rows if used else 0, f" {cause}")
        if not used or not dropped:
            return None
        self.used = used
        self._decisions.add(
            "rows_dropped",
            "warning",
            count=profile.rows - used.rows,
            reason=reason,
            rows=self._decisions.quoted(dropped),
        )
        return rows

    def _most_varying(self, chunker: Chunker, top: int) -> list[int]:
        """Their positions among the inputs. The others become ignored."""
        spread = self._cleaning.fold(
            partial(chunker.then, lambda chunk: Margins.of(chunk.values)), Margins.merge
        )
        assert spread is not None, "there are rows in use"
        flat = spread.variance <= (_FLAT_VARIANCE if chunker.transform in ROW_WISE else 0)
        kept = [at for at in spread.most_variable(top) if not flat[at]]
        for at in set(range(len(flat))) - set(kept):
            reason = "constant after the transform" if flat[at] else f"not among the {top:,} that vary most"
            self._roles.give(chunker.inputs[at], "ignored", reason)
        self._require_variables()
        if top < len(flat):
            self._decisions.add("top_variable", "info", kept=len(kept), of=len(flat))
        return kept


def _used_rows(rows: RowFilter, watched: tuple[int, ...], block: Block) -> _Used:
    """The profile of the rows that stay, and the numbers of the first that do not."""
    keep = rows(block)
    profile = profile_block(block.take(keep), watched) if keep.any() else None
    return profile, block.rows[~keep][:SHOWN].tolist()


def _merge_used(left: _Used, right: _Used) -> _Used:
    profile = left[0].merge(right[0]) if left[0] and right[0] else left[0] or right[0]
    return profile, (left[1] + right[1])[:SHOWN]
