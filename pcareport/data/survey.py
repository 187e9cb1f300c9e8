"""The steps from a raw table to a Source, in order, and the finding that each leaves."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pcareport.data import limits
from pcareport.data.block import Block, Decoder
from pcareport.data.choices import resolve_choices
from pcareport.data.chunking import ChunkedSource, Chunker, RowFilter
from pcareport.data.cleaning import Cleaning, Edits, refuse_if_too_large
from pcareport.data.hints import hint
from pcareport.data.kinds import Columns, Kind
from pcareport.data.levels import Levels, find_levels, similar_levels
from pcareport.data.metadata import Join
from pcareport.data.missing_codes import Suspect, would_be_code
from pcareport.data.notation import Marks, ambiguous_mark
from pcareport.data.orientation import seems_transposed
from pcareport.data.passes import Passes
from pcareport.data.profile import Profile, profile_block
from pcareport.data.raw import RawTable
from pcareport.data.redundancy import suspect_relations
from pcareport.data.roles import Roles, assign_roles, choose_group
from pcareport.data.source import Category, Column, Recipe, Table
from pcareport.data.spelling import clean, read_number, unique_names
from pcareport.data.spread import Spread
from pcareport.data.tally import KEPT_LABELS
from pcareport.data.transforms import ROW_WISE, check_domain
from pcareport.data.unparsed import SHOWN, Unparsed
from pcareport.errors import InputError
from pcareport.finding import Finding, Level
from pcareport.options import Options

_FEWEST_ROWS = 3
_POSSIBLE_IDS = 4
# A model guards this many variables against a code that it met in only some of them.
_GUARDED_VARIABLES = 1_000


class Survey:
    """`recipe` fixes the variables and their treatment; `every_row` reads rows only to score them."""

    roles: Roles
    columns: Columns
    marks: Marks
    used: Profile
    """Of the rows in use."""

    def __init__(
        self,
        raw: RawTable,
        passes: Passes,
        join: Join | None,
        options: Options,
        recipe: Recipe | None,
        every_row: bool,
    ) -> None:
        self.raw, self.options, self.recipe, self.every_row = raw, options, recipe, every_row
        self.names = unique_names(raw.names)
        self.hints = [
            hint(name) if name.strip() else None if at else "index" for at, name in enumerate(raw.names)
        ]
        self.choices = resolve_choices(self.names, options, recipe)
        self.own = len(self.names) - (len(join.columns) if join else 0)
        self.transform = recipe.transform if recipe else options.transform
        self.findings = list(raw.findings)
        self.cleaning = self._cleaning(passes, join)

    def source(self, name: str, file: str | None, sha256: Callable[[], str] | None) -> ChunkedSource:
        """Without `sha256`, the cells themselves are hashed."""
        self.cleaning.start(digest=sha256 is None, check=self._early_check())
        digests = self.cleaning.profile.digests
        self._settle_notation()
        self._skip_summary_rows()
        self._assign_roles()
        self._report_unparsed()
        chunker = self._choose_variables(self._drop_rows())
        chunker = self._add_labels(chunker)
        if not self.every_row:
            self._report_redundancy(chunker)
            self._report_orientation()
        digest = sha256() if sha256 else hashlib.sha256(repr((self.names, digests)).encode()).hexdigest()
        return ChunkedSource(self._table(name, file, digest, chunker), self.cleaning, chunker)

    def _find(self, code: str, level: Level, **evidence: Any) -> None:
        self.findings.append(Finding(code, level, evidence))

    def _find_columns(self, code: str, level: Level, columns: list[int], **evidence: Any) -> None:
        if columns:
            self._find(
                code,
                level,
                columns=[self.names[at] for at in columns[:SHOWN]],
                count=len(columns),
                **evidence,
            )

    def _quoted(self, text: str) -> str | None:
        return None if self.options.anonymous else text

    def _cleaning(self, passes: Passes, join: Join | None) -> Cleaning:
        raw, choices, recipe = self.raw, self.choices, self.recipe
        named = sorted(raw.row_labels) + [
            at for at, found in enumerate(self.hints) if found in ("id", "entity")
        ]
        decoder = Decoder(
            names=tuple(map(clean, raw.names[: self.own])) if raw.hand_made else (),
            tidy_rows=raw.hand_made,
            skip_empty_rows=raw.hand_made and not self.every_row,
            na=tuple(dict.fromkeys(map(clean, (*(recipe.na if recipe else ()), *self.options.na)))),
            verbatim=tuple(named[:_POSSIBLE_IDS] if choices.id is None else [choices.id]),
            truths=frozenset(choices.columns),
            extend=join,
        )
        variables = (
            dict(zip(recipe.inputs or recipe.variables, choices.columns, strict=True)) if recipe else {}
        )
        codes = {variables[name]: codes for name, codes in recipe.missing_codes.items()} if recipe else {}
        hinted = [at for at, found in enumerate(self.hints) if found not in (None, "measure", "time", "date")]
        watched = {*hinted[:SHOWN], *choices.labels} - {*choices.columns, *choices.exclude}
        return Cleaning(passes, decoder, watched, Edits(codes=codes))

    def _early_check(self) -> Callable[[Profile], None]:
        choices = self.choices
        is_narrowed = self.options.top_variable is not None or self.recipe or self.options.missing == "drop"
        candidates = set(choices.columns or range(self.own)) - choices.exclude - choices.supplementary
        rows = 0 if is_narrowed else self.raw.rows
        return partial(
            refuse_if_too_large, candidates=sorted(candidates), rows=rows, estimated=self.raw.hand_made
        )

    def _settle_notation(self) -> None:
        cleaning, choices = self.cleaning, self.choices
        wanted = set(range(len(self.names))) - choices.exclude - choices.labels - self.raw.row_labels
        cleaning.settle_units(wanted | set(choices.columns), set(choices.columns))
        numeric = np.flatnonzero(cleaning.profile.is_numeric).tolist()
        self.marks = cleaning.settle_marks(numeric, self.options.decimal, self.raw.delimiter)

    def _skip_summary_rows(self) -> None:
        found = self.cleaning.settle_rows(only_certain=self.every_row)
        for code, rows in (("totals_rows", found.totals), ("possible_totals_row", found.doubtful)):
            if rows:
                labels = (
                    [] if self.options.anonymous else [label for _, label in sorted(rows.items()) if label]
                )
                quotable = [label for label in dict.fromkeys(labels) if " " not in label]
                self._find(
                    code, "warning", count=len(rows), rows=sorted(rows)[:SHOWN], labels=quotable[:SHOWN]
                )
        if found.notes:
            self._find("footer_rows", "info", count=len(found.notes))

    def _current_columns(self) -> Columns:
        return Columns(self.raw, self.cleaning.profile, self.hints, frozenset(self.choices.columns))

    def _assign_roles(self) -> None:
        """Codes are taken out first, so that a -999 neither hides a constant column nor becomes a level."""
        cleaning, choices = self.cleaning, self.choices
        codes: list[Suspect] = []
        doubtful: list[Suspect] = []
        if not self.every_row:
            numeric = (
                set(np.flatnonzero(cleaning.profile.is_numeric).tolist()) - choices.exclude - choices.labels
            )
            ids = {at for at, found in enumerate(self.hints) if found in ("id", "index", "entity")}
            judged = numeric - ((ids | self.raw.row_labels) - set(choices.columns))
            codes, doubtful = cleaning.settle_codes(judged, self._real_values())
        cleaning.watch(self._current_columns().worth_counting() - choices.exclude)
        self.columns = self._current_columns()
        joined = range(self.own, len(self.names))
        self.roles = assign_roles(self.names, self.columns, choices, joined, saved=self.recipe is not None)
        if self.every_row:
            for at in (*self.roles.having("group"), *self.roles.having("supplementary")):
                self.roles.give(at, "ignored", "not in the saved model")
        self._check_variables()
        self._report_notation()
        self._report_codes("suspected_missing_code", codes)
        self._report_codes("possible_missing_code", doubtful)
        for kind, code in (
            (Kind.SPARSE, "mostly_empty_columns"),
            (Kind.UNREADABLE, "unreadable_columns"),
            (Kind.CODES, "coded_columns"),
        ):
            unexplained = [at for at, reason in enumerate(self.roles.reasons) if reason == kind.value]
            if kind is Kind.CODES:
                unexplained = [at for at in unexplained if self.hints[at] is None]
            if not choices.columns:
                self._find_columns(code, "warning", unexplained)

    def _real_values(self) -> list[float]:
        numbers = [read_number(clean(text)) for text in self.options.keep_value]
        if None in numbers:
            raise InputError(
                f"--keep-value takes a number, not {self.options.keep_value[numbers.index(None)]!r}."
            )
        return [number.value for number in numbers if number]

    def _numeric(self) -> list[int]:
        """The columns whose numbers are used."""
        supplementary = set(self.roles.having("supplementary")) - self.roles.categorical
        return sorted({*self.roles.having("active"), *supplementary})

    def _check_variables(self) -> None:
        profile = self.cleaning.profile
        for at in self._numeric():
            if at in self.marks.ambiguous:
                raise ambiguous_mark(self.names[at], self.marks.ambiguous[at])
        for at in () if self.every_row else self.choices.columns:
            if not profile.numbers[at] or not profile.is_numeric[at]:
                raise InputError(
                    f"The column {self.names[at]!r} is not numeric: {profile.numbers[at]:,} of its {profile.rows:,} "
                    f"cells are numbers. {'The model needs it' if self.recipe else 'Leave it out of --columns'}."
                )
        if not self.every_row:
            self._check_rows(profile.rows, "")
        self._set_aside_constants(profile, Kind.CONSTANT.value)

    def _check_rows(self, rows: int, cause: str) -> None:
        if rows < _FEWEST_ROWS:
            raise InputError(f"A PCA needs at least three rows, and the table has {rows}{cause}.")

    def _set_aside_constants(self, profile: Profile, reason: str) -> None:
        if self.recipe:
            return
        constant = profile.is_constant
        for at in self._numeric():
            if constant[at]:
                self.roles.give(at, "ignored", reason)
        self._require_variables()

    def _require_variables(self) -> None:
        active = self.roles.having("active")
        if len(active) >= 2:
            return
        others = [
            f"{self.names[at]!r} ({self.roles.reasons[at]})"
            for at in range(len(self.names))
            if at not in active
        ]
        listed = f" Not used: {', '.join(others[:6])}{' and more' if others[6:] else ''}." if others else ""
        remedy = (
            "Check --delimiter and --header."
            if len(self.names) == 1
            else "Name the measurements with --columns."
        )
        found = f"only {self.names[active[0]]!r}" if active else "none"
        raise InputError(
            f"A PCA needs at least two numeric columns, and the table has {found}.{listed} {remedy}"
        )

    def _report_notation(self) -> None:
        numeric, units = set(self._numeric()), self.cleaning.decoder.units
        self._find_columns("decimal_comma", "info", sorted(numeric.intersection(self.marks.decimal_commas)))
        for mark in ",.":
            grouped = sorted(at for at in numeric if self.marks.thousands.get(at) == mark)
            self._find_columns("thousands_separator", "info", grouped, mark=mark)
        self._find_columns("units_in_cells", "info", sorted(numeric & units.keys()))

    def _report_codes(self, code: str, suspects: list[Suspect]) -> None:
        if shown := [suspect for suspect in suspects if self.roles.roles[suspect.column] != "ignored"]:
            cells = [
                {
                    "column": self.names[s.column],
                    "value": s.value,
                    "text": f"{s.value:.10g}",
                    "count": s.count,
                }
                for s in shown[:SHOWN]
            ]
            self._find(code, "warning", cells=cells, count=sum(suspect.count for suspect in shown))

    def _report_unparsed(self) -> None:
        numeric = self._numeric()
        count = int(self.cleaning.profile.words[numeric].sum())
        if not count or not (found := self.cleaning.fold(partial(Unparsed.of, numeric), Unparsed.merge)):
            return
        if found.wordy_rows and not self.every_row:
            raise InputError(
                f"Data row {found.wordy_rows[0]:,} has a word in every numeric column. If a second table starts "
                "there, save each table by itself. If that row is the header, name its line with --header. "
                "If the variables are in the rows, add --transpose."
            )
        cells = [
            {"row": row, "column": self.names[at], "text": self._quoted(text)}
            for row, at, text in found.cells
        ]
        self._find("unparsed_cells", "warning", cells=cells, count=count)

    def _inputs(self) -> list[int]:
        return list(self.choices.columns) if self.recipe else self.roles.having("active")

    def _drop_rows(self) -> RowFilter | None:
        inputs, profile = self._inputs(), self.cleaning.profile
        self.used = profile
        complete = self.options.missing == "drop" or self.transform in ROW_WISE
        full = profile.numbers[inputs] == profile.rows
        if self.every_row or (full.all() if complete else full.any()):
            return None
        rows = RowFilter(inputs, complete)
        found = self.cleaning.fold(partial(_used_rows, rows, self.cleaning.watched), _merge_used)
        assert found is not None
        used, dropped = found
        reason = "empty" if not complete else "incomplete" if self.options.missing == "drop" else "transform"
        cause = {
            "empty": " with any value",
            "incomplete": " without a gap. Use --missing impute, or --exclude the columns with most gaps",
            "transform": f" without a gap, as --transform {self.transform} needs. --exclude the columns with most gaps",
        }
        self._check_rows(used.rows if used else 0, cause[reason])
        if not used or not dropped:
            return None
        self.used = used
        self._find("rows_dropped", "warning", count=profile.rows - used.rows, reason=reason, rows=dropped)
        self._set_aside_constants(used, "the same value in every row used")
        return rows

    def _choose_variables(self, rows: RowFilter | None) -> Chunker:
        inputs, recipe, top = self._inputs(), self.recipe, self.options.top_variable
        check_domain(self.transform, [self.names[at] for at in inputs], self.used.low[inputs])
        if len(huge := np.flatnonzero(np.fmax(self.used.high, -self.used.low)[inputs] > 1e150)):
            raise InputError(
                f"The column {self.names[inputs[huge[0]]]!r} has a number beyond 1e150, too large to square. "
                "If it stands for a gap, declare it with --na."
            )
        chunker = Chunker(inputs, self.transform, rows=rows)
        if recipe and recipe.inputs:
            positions = {name: at for at, name in enumerate(recipe.inputs)}
            chunker = replace(chunker, kept=[positions[name] for name in recipe.variables])
        elif not recipe and (self.transform in ROW_WISE or (top and top < len(inputs))):
            chunker = self._keep_varying(chunker, top or len(inputs))
        if not self.every_row:
            limits.check_shape(self.used.rows, len(self._variables(chunker)))
            reasons = enumerate(self.roles.reasons)
            constant = [
                at for at, reason in reasons if reason.startswith("the same") and self.used.numbers[at]
            ]
            self._find_columns("constant_columns", "info", constant)
        return chunker

    def _keep_varying(self, chunker: Chunker, top: int) -> Chunker:
        spread = self.cleaning.fold(
            partial(chunker.then, lambda chunk: Spread.of(chunk.values)), Spread.merge
        )
        assert spread is not None
        # A row-wise transform gives numbers near 1, so what varies less than this is rounding.
        flat = spread.variance <= (1e-26 if self.transform in ROW_WISE else 0)
        kept = [at for at in spread.largest(top) if not flat[at]]
        for at in set(range(len(flat))) - set(kept):
            reason = (
                "the same value after the transform" if flat[at] else f"not among the {top:,} that vary most"
            )
            self.roles.give(chunker.inputs[at], "ignored", reason)
        self._require_variables()
        if top < len(flat):
            self._find("top_variable", "info", kept=len(kept), of=len(flat))
        if self.transform in ROW_WISE:
            return replace(chunker, kept=kept if len(kept) < len(flat) else None)
        # Gaps in the columns just left out must cost no row, so the rows are chosen again.
        self.findings = [finding for finding in self.findings if finding.code != "rows_dropped"]
        rows = self._drop_rows()
        return Chunker(self._inputs(), self.transform, rows=rows)

    @staticmethod
    def _variables(chunker: Chunker) -> list[int]:
        return chunker.inputs if chunker.kept is None else [chunker.inputs[at] for at in chunker.kept]

    def _add_labels(self, chunker: Chunker) -> Chunker:
        roles = self.roles
        levels: dict[int, Levels] = {}
        for at in sorted(roles.categorical):
            levels[at] = find_levels(self.columns.labels(at, self.used), self.raw.orders.get(at, ()))
            if len(levels[at].names) < 2:
                if at == self.choices.group:
                    self._find("single_group", "warning", column=self.names[at])
                roles.give(at, "ignored", "fewer than two labels in the rows used")
                del levels[at]
            elif similar := similar_levels(levels[at].names):
                labels = [] if self.options.anonymous else similar[:SHOWN]
                self._find(
                    "similar_labels", "warning", column=self.names[at], labels=labels, count=len(similar)
                )
        choose_group(
            roles, self.columns, self.choices, {at: len(found.names) for at, found in levels.items()}
        )
        categories = dict(sorted(levels.items(), key=lambda item: roles.roles[item[0]] != "group"))
        numbers = [at for at in roles.having("supplementary") if at not in levels]
        chunker = replace(chunker, numbers=numbers, categories=categories)
        if (id_ := roles.one("id")) is None:
            return chunker
        ids = self.columns.labels(id_, self.used)
        # Ids longer than a float can hold would look alike when they are not.
        if (repeated := [label for label, count in ids.items() if count > 1]) and not self.used.high[
            id_
        ] > 2**53:
            shown = [] if self.options.anonymous else repeated[:SHOWN]
            complete = len(ids) < KEPT_LABELS
            self._find(
                "duplicate_ids",
                "warning",
                column=self.names[id_],
                ids=shown,
                count=len(repeated),
                all=complete,
            )
        if self.options.anonymous:
            return chunker
        gaps = self.cleaning.profile.tally.of(id_).keys() - self.columns.labels(id_).keys()
        return replace(chunker, id=id_, id_gaps=tuple(sorted(gaps)))

    def _report_redundancy(self, chunker: Chunker) -> None:
        variables, used = self._variables(chunker), self.used
        relations = suspect_relations(used.head[:, variables], used.total[variables], used.numbers[variables])
        relations = replace(relations, constant_sum=relations.constant_sum and self.transform not in ROW_WISE)
        untransformed = Chunker(variables, rows=chunker.rows)
        check = partial(untransformed.then, lambda chunk: relations.check(chunk.values))
        if relations and (checked := self.cleaning.fold(check, lambda left, right: left.merge(right))):
            self.findings += relations.findings(checked, [self.names[at] for at in variables])

    def _report_orientation(self) -> None:
        if self.options.transpose or self.recipe:
            return
        active, id_ = self.roles.having("active"), self.roles.one("id")
        label = active.pop(0) if id_ is None and active[0] == 0 else id_
        if label is None or (self.roles.one("group") is not None and id_ is None):
            return
        ids = list(self.used.tally.of(label))[:100]
        names = [self.names[at] for at in active]
        named_only = id_ is None or self.roles.kinds[label] is Kind.ROW_NUMBERS
        head = self.used.head[:, active]
        if seems_transposed(self.names[label], ids, names, head, self.used.rows, named_only=named_only):
            self._find("suspected_transposed", "warning", rows=self.used.rows, columns=len(active))

    def _saved_codes(self, inputs: list[int]) -> dict[str, tuple[float, ...]]:
        """A code met in one variable is as sure to be one when new rows bring it in another."""
        codes, profile = self.cleaning.edits.codes, self.cleaning.profile
        met = (
            {value for at in inputs for value in codes.get(at, ())}
            if len(inputs) <= _GUARDED_VARIABLES
            else set()
        )
        saved = {}
        for at in inputs if codes else ():
            guarded = () if self.recipe else (value for value in met if would_be_code(profile, at, value))
            if values := sorted({*codes.get(at, ()), *guarded}):
                saved[self.names[at]] = tuple(values)
        return saved

    def _table(self, name: str, file: str | None, sha256: str, chunker: Chunker) -> Table:
        names, roles, variables = self.names, self.roles, self._variables(chunker)
        if self.recipe:
            for at, saved in zip(chunker.inputs, self.recipe.inputs or self.recipe.variables, strict=True):
                names[at] = saved
            for at in set(chunker.inputs) - set(variables):
                roles.give(at, "ignored", "used only in the transform")
        id_, group = roles.one("id"), roles.one("group")
        units = self.raw.units | self.cleaning.decoder.units
        return Table(
            name=name,
            file=file,
            sha256=sha256,
            rows_read=self.cleaning.profile.rows,
            rows_used=self.used.rows,
            columns=tuple(
                Column(names[at], role, reason)
                for at, (role, reason) in enumerate(zip(roles.roles, roles.reasons, strict=True))
                if roles.kinds[at] is not Kind.EMPTY or self.raw.names[at].strip()
            ),
            recipe=Recipe(
                variables=tuple(names[at] for at in variables),
                id=None if id_ is None else names[id_],
                transform=self.transform,
                inputs=() if chunker.kept is None else tuple(names[at] for at in chunker.inputs),
                na=self.cleaning.decoder.na,
                missing_codes=self._saved_codes(chunker.inputs),
            ),
            numbers=tuple(names[at] for at in chunker.numbers),
            categories=tuple(Category(names[at], levels.names) for at, levels in chunker.categories.items()),
            group=None if group is None else names[group],
            units={names[at]: units[at] for at in self._numeric() if at in units} if units else {},
            findings=tuple(self.findings),
        )


_Used = tuple[Profile | None, list[int]]


def _used_rows(rows: RowFilter, watched: tuple[int, ...], block: Block) -> _Used:
    """The profile of the rows that stay, and the numbers of the first that do not."""
    keep = rows(block)
    return profile_block(block.take(keep), watched) if keep.any() else None, block.rows[~keep][
        :SHOWN
    ].tolist()


def _merge_used(left: _Used, right: _Used) -> _Used:
    profile = left[0].merge(right[0]) if left[0] and right[0] else left[0] or right[0]
    return profile, (left[1] + right[1])[:SHOWN]
