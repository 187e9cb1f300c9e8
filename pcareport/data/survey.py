"""The steps from a raw table to a Source, in order, and the finding that each leaves."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from pcareport import rules
from pcareport.data.cells.decoder import Decoder
from pcareport.data.cells.levels import Levels, find_levels, similar_levels
from pcareport.data.cells.masking import anonymous_levels, level_sizes, rare_levels
from pcareport.data.cells.notation import Fitted, Marks, ambiguous_mark
from pcareport.data.cells.spelling import clean, read_number, unique_names
from pcareport.data.cells.unparsed import Unparsed
from pcareport.data.chunks import ChunkedSource, Chunker
from pcareport.data.cleaning import Cleaning, Edits, refuse_if_too_large
from pcareport.data.decisions import SHOWN, Decisions
from pcareport.data.fold import Passes
from pcareport.data.infer.constants import constant_measurements, departures
from pcareport.data.infer.hints import IDENTIFYING, first_hint, hint
from pcareport.data.infer.kinds import Columns, Kind
from pcareport.data.infer.missing_codes import Suspect, saved_codes
from pcareport.data.infer.named_columns import resolve_choices
from pcareport.data.infer.orientation import seems_transposed
from pcareport.data.infer.profile import Profile
from pcareport.data.infer.redundancy import suspect_relations
from pcareport.data.infer.roles import Roles, assign_roles, choose_group
from pcareport.data.infer.tally import KEPT_LABELS
from pcareport.data.metadata import Join
from pcareport.data.raw_table import RawTable
from pcareport.data.source import Category, Column, Notation, Recipe, Table, whole_digits
from pcareport.data.subset import Selection
from pcareport.data.transforms import ROW_WISE
from pcareport.errors import InputError
from pcareport.options import Options

_POSSIBLE_IDS = 4


class Survey:
    """`recipe` fixes the variables and their treatment; `every_row` reads rows only to score them."""

    columns: Columns
    roles: Roles
    used: Profile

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
        self.hints = [hint(name) if name.strip() else None for name in raw.names]
        self.hints[0] = first_hint(raw.names[0])
        self.choices = resolve_choices(self.names, options, recipe)
        self.saved = (
            dict(zip(recipe.inputs or recipe.variables, self.choices.columns, strict=True)) if recipe else {}
        )
        for name, at in self.saved.items():
            self.names[at] = name
        constants = recipe.constants if recipe else {}
        self.constants = {
            at: constants[name]
            for at, name in enumerate(self.names)
            if name in constants and at not in self.choices.exclude
        }
        self.fitted = {at: self.names[at] for at in (*self.saved.values(), *self.constants)}
        """The columns that the model knows, and that are read as it read them."""
        self.joined = range(len(self.names) - (len(join.columns) if join else 0), len(self.names))
        self.decisions = Decisions(self.names, options.anonymous, list(raw.findings))
        self.cleaning = self._cleaning(passes, join)

    def source(self, name: str, file: str | None, sha256: Callable[[], str] | None) -> ChunkedSource:
        """Without `sha256`, the cells themselves are hashed."""
        self.cleaning.start(digest=sha256 is None, check=self._early_check())
        digests = self.cleaning.profile.digests
        marks = self._settle_notation()
        self._skip_summary_rows()
        # Before the roles, so that a -999 neither hides a constant column nor becomes a level.
        codes, doubtful = self._take_out_codes()
        self._assign_roles()
        self._report_notation(marks)
        self._report_codes("suspected_missing_code", codes)
        self._report_codes("possible_missing_code", doubtful)
        self._report_unparsed()
        chunker = self._with_id(self._with_categories(self._select()))
        if not self.every_row:
            self._report_redundancy(chunker)
            self._report_orientation()
        digest = sha256() if sha256 else hashlib.sha256(repr((self.names, digests)).encode()).hexdigest()
        return ChunkedSource(self._table(name, file, digest, chunker, marks), self.cleaning, chunker)

    def _cleaning(self, passes: Passes, join: Join | None) -> Cleaning:
        raw, choices, recipe = self.raw, self.choices, self.recipe
        ids = sorted(raw.row_labels) + [at for at, found in enumerate(self.hints) if found in IDENTIFYING]
        truths, units = (set(recipe.notation.truths), recipe.units) if recipe else (set(), {})
        decoder = Decoder(
            names=tuple(map(clean, raw.names[: self.joined.start])) if raw.hand_made else (),
            tidy_rows=raw.hand_made,
            skip_empty_rows=raw.hand_made and not self.every_row,
            na=tuple(dict.fromkeys(map(clean, (*(recipe.na if recipe else ()), *self.options.na)))),
            verbatim=tuple(ids[:_POSSIBLE_IDS] if choices.id is None else [choices.id]),
            truths=frozenset(at for at in choices.columns if not recipe or self.names[at] in truths),
            units={at: units[name] for at, name in self.fitted.items() if name in units},
            extend=join,
        )
        known = recipe.missing_codes if recipe else {}
        codes = {
            at: tuple(code for code in known[name] if code not in self._real_values)
            for at, name in self.fitted.items()
            if name in known
        }
        # Counting the likely ones from the start saves a pass.
        hinted = [at for at, found in enumerate(self.hints) if found not in (None, "measure", "time", "date")]
        watched = {*hinted[:SHOWN], *choices.labels, *choices.supplementary} - {
            *choices.columns,
            *choices.exclude,
        }
        return Cleaning(passes, decoder, watched, Edits(codes=codes))

    def _early_check(self) -> Callable[[Profile], None]:
        choices, options = self.choices, self.options
        may_shrink = options.top_variable is not None or self.recipe or options.missing == "drop"
        candidates = (
            set(choices.columns or range(self.joined.start)) - choices.exclude - choices.supplementary
        )
        rows = 0 if may_shrink else self.raw.rows
        return partial(
            refuse_if_too_large, candidates=sorted(candidates), rows=rows, estimated=self.raw.hand_made
        )

    def _settle_notation(self) -> Marks:
        cleaning, choices = self.cleaning, self.choices
        wanted = set(range(len(self.names))) - choices.exclude - choices.labels - self.raw.row_labels
        measured = {*choices.columns, *self.fitted}
        self.units_found = cleaning.settle_units(wanted | measured, measured)
        fitted = {}
        if recipe := self.recipe:
            self._check_units(recipe, self.units_found)
            notation = recipe.notation
            alike = notation.delimiter == self.raw.delimiter
            fitted = {
                at: Fitted(notation.decimal_marks.get(name), notation.digits.get(name), alike)
                for at, name in self.fitted.items()
            }
        numeric = np.flatnonzero(cleaning.profile.is_numeric).tolist()
        return cleaning.settle_marks(numeric, self.options.decimal, self.raw.delimiter, fitted)

    def _check_units(self, recipe: Recipe, in_cells: dict[int, str]) -> None:
        for at, name in self.fitted.items():
            own = recipe.units.get(name)
            stated = in_cells.get(at) or (own and self.raw.units.get(at))
            if stated and stated != own and (name in self.saved or not self.every_row):
                raise InputError(
                    f"The column {name!r} is in {stated}, but the model was fitted "
                    f"{f'in {own}' if own else 'on numbers without a unit'}. "
                    "Units are not converted: give the values as the model had them."
                )

    def _skip_summary_rows(self) -> None:
        found = self.cleaning.settle_rows(only_certain=self.every_row)
        for code, rows in (("totals_rows", found.totals), ("possible_totals_row", found.doubtful)):
            if rows:
                # A longer label, such as "Smith total", may hold a value of an ignored column.
                words = [label for _, label in sorted(rows.items()) if label.isalpha()]
                labels = self.decisions.quoted(list(dict.fromkeys(words)))
                self.decisions.add(code, "warning", count=len(rows), rows=sorted(rows)[:SHOWN], labels=labels)
        if found.notes:
            self.decisions.add("footer_rows", "info", count=len(found.notes))

    @cached_property
    def _real_values(self) -> list[float]:
        real = []
        for text in self.options.keep_value:
            if not (number := read_number(clean(text))):
                raise InputError(f"--keep-value takes a number, not {text!r}.")
            real.append(number.value)
        return real

    def _take_out_codes(self) -> tuple[list[Suspect], list[Suspect]]:
        if self.every_row:
            return [], []
        choices, profile = self.choices, self.cleaning.profile
        # An id may well be 999, but not -999 or 12.5.
        plausible = np.flatnonzero(profile.whole & (profile.low >= 0)).tolist()
        ids = {at for at in plausible if self.hints[at] in IDENTIFYING} | self.raw.row_labels
        numeric = set(np.flatnonzero(profile.is_numeric).tolist())
        judged = numeric - choices.exclude - choices.labels - (ids - set(choices.columns))
        return self.cleaning.settle_codes(judged, self._real_values, self.fitted)

    def _assign_roles(self) -> None:
        cleaning, choices, measured = self.cleaning, self.choices, frozenset(self.choices.columns)
        cleaning.watch(
            Columns(self.raw, cleaning.profile, self.hints, measured).worth_counting() - choices.exclude
        )
        profile = cleaning.profile
        self.columns = Columns(self.raw, profile, self.hints, measured)
        self.roles = roles = assign_roles(
            self.names, self.columns, choices, self.joined, saved=bool(self.recipe)
        )
        if self.every_row:
            for at in (*roles.having("group"), *roles.having("supplementary")):
                roles.give(at, "ignored", "not in the saved model")
            return
        if textual := measured.intersection(np.flatnonzero(~profile.is_numeric).tolist()):
            at = min(textual)
            remedy = "The model needs it" if self.recipe else "Leave it out of --columns"
            raise InputError(
                f"The column {self.names[at]!r} is not numeric: {profile.numbers[at]:,} of its "
                f"{profile.rows:,} cells are numbers. {remedy}."
            )
        if not choices.columns:
            self._report_set_aside()

    def _report_set_aside(self) -> None:
        """The columns that someone might have expected among the variables."""
        because, numeric, about = (
            self.roles.because,
            self.cleaning.profile.is_numeric,
            self.decisions.about_columns,
        )
        about("mostly_empty_columns", "warning", [at for at in because(Kind.SPARSE.value) if numeric[at]])
        about("unreadable_columns", "warning", because(Kind.UNREADABLE.value))
        about("coded_columns", "warning", [at for at in because(Kind.CODES.value) if self.hints[at] is None])
        labels = because(Kind.IDENTIFIERS.value, Kind.DATES.value, Kind.YEARS.value)
        about(
            "numbers_set_aside",
            "info",
            [at for at in labels if numeric[at] and self.roles.roles[at] == "ignored"],
        )

    def _report_notation(self, marks: Marks) -> None:
        numeric, about = set(self.roles.numeric()), self.decisions.about_columns
        if unsettled := numeric.union(() if self.every_row else self.constants) & marks.ambiguous.keys():
            at = min(unsettled)
            raise ambiguous_mark(self.names[at], marks.ambiguous[at], by_model=at in self.fitted)
        about("decimal_comma", "info", sorted(numeric.intersection(marks.decimal_commas)))
        for mark in ",.":
            grouped = [at for at, found in marks.thousands.items() if found == mark and at in numeric]
            about("thousands_separator", "info", grouped, mark=mark)
        about("units_in_cells", "info", sorted(numeric & self.units_found.keys()))

    def _report_codes(self, code: str, suspects: list[Suspect]) -> None:
        if shown := [found for found in suspects if self.roles.roles[found.column] != "ignored"]:
            cells = [
                {
                    "column": self.names[one.column],
                    "value": one.value,
                    "text": f"{one.value:.10g}",
                    "count": one.count,
                }
                for one in shown[:SHOWN]
            ]
            self.decisions.add(code, "warning", cells=cells, count=sum(found.count for found in shown))

    def _report_unparsed(self) -> None:
        numeric = self.roles.numeric()
        count = int(self.cleaning.profile.words[numeric].sum())
        if not count or not (found := self.cleaning.fold(partial(Unparsed.of, numeric), Unparsed.merge)):
            return
        if found.wordy_rows and not self.every_row:
            raise InputError(
                f"Data row {found.wordy_rows[0]:,} has names where the numbers belong. If a second table "
                "starts there, save each table by itself. If that row is the header, name its line with "
                "--header. If the variables are in the rows, add --transpose."
            )
        cells = [{"row": row, "column": self.names[at], "text": text} for row, at, text in found.cells]
        columns = [self.names[at] for at in numeric if self.cleaning.profile.words[at]][:SHOWN]
        self.decisions.add(
            "unparsed_cells", "warning", cells=self.decisions.quoted(cells), count=count, columns=columns
        )

    def _select(self) -> Chunker:
        selection = Selection(self.cleaning, self.roles, self.decisions, self.options)
        if self.recipe:
            chunker = selection.as_saved(self.recipe, list(self.choices.columns), every_row=self.every_row)
        else:
            chunker = selection.afresh()
        self.used = selection.used
        return chunker

    def _with_categories(self, chunker: Chunker) -> Chunker:
        roles, decisions = self.roles, self.decisions
        levels: dict[int, Levels] = {}
        for at in sorted(roles.categorical):
            found = find_levels(self.columns.labels(at, self.used), self.raw.orders.get(at, ()))
            if len(found.names) < 2:
                if at == self.choices.group:
                    decisions.add("single_group", "warning", column=self.names[at])
                roles.give(at, "ignored", "fewer than two labels in the rows used")
                continue
            levels[at] = found
            if similar := similar_levels(found.names):
                labels = decisions.quoted(similar)
                decisions.add(
                    "similar_labels", "warning", column=self.names[at], labels=labels, count=len(similar)
                )
        shown = self._anonymous(levels) if self.options.anonymous else levels
        choose_group(roles, self.columns, self.choices, {at: levels[at] for at in shown})
        levels = shown
        return replace(
            chunker,
            numbers=[at for at in roles.having("supplementary") if at not in levels],
            categories=dict(sorted(levels.items(), key=lambda item: roles.roles[item[0]] != "group")),
        )

    def _anonymous(self, levels: dict[int, Levels]) -> dict[int, Levels]:
        """No rule can tell patients from treatments, so only one named by the user keeps its labels."""
        named = {self.choices.group, *self.choices.supplementary}
        secret = hashlib.sha256(np.nan_to_num(self.used.head).tobytes()).digest()
        shown = {}
        for at, found in levels.items():
            sizes = level_sizes(found, self.columns.labels(at, self.used))
            safe = anonymous_levels(found, sizes, None if at in named else secret)
            if len(safe.names) < 2:
                self.roles.give(at, "ignored", "too few rows for each label to stay anonymous")
                continue
            shown[at] = safe
            if rare := rare_levels(sizes):
                self.decisions.add(
                    "rare_levels_hidden",
                    "info",
                    column=self.names[at],
                    count=len(rare),
                    fewest=rules.FEWEST_ANONYMOUS_ROWS,
                    pool=safe.names[-1] if len(safe.positions) == len(found.positions) else None,
                )
        self.decisions.about_columns("labels_masked", "info", sorted(shown.keys() - named))
        return shown

    def _with_id(self, chunker: Chunker) -> Chunker:
        if (at := self.roles.one("id")) is None:
            return chunker
        ids = self.columns.labels(at, self.used)
        repeated = [label for label, count in ids.items() if count > 1]
        # Ids longer than a float can hold would look alike when they are not.
        if repeated and not self.used.high[at] > 2**53:
            evidence = {
                "ids": self.decisions.quoted(repeated),
                "count": len(repeated),
                "all": len(ids) < KEPT_LABELS,
            }
            self.decisions.add("duplicate_ids", "warning", column=self.names[at], **evidence)
        if self.options.anonymous:
            return chunker
        gaps = self.cleaning.profile.tally.of(at).keys() - self.columns.labels(at).keys()
        return replace(chunker, id=at, id_gaps=tuple(sorted(gaps)))

    def _report_redundancy(self, chunker: Chunker) -> None:
        variables, used = chunker.variables, self.used
        relations = suspect_relations(used.head[:, variables], used.total[variables], used.numbers[variables])
        if chunker.transform in ROW_WISE:
            relations = replace(relations, constant_sum=False)
        check = partial(
            Chunker(variables, rows=chunker.rows).then, lambda chunk: relations.check(chunk.values)
        )
        if relations and (checked := self.cleaning.fold(check, lambda left, right: left.merge(right))):
            self.decisions.findings += relations.findings(checked, [self.names[at] for at in variables])

    def _report_orientation(self) -> None:
        if self.options.transpose or self.recipe:
            return
        active, id_ = self.roles.having("active"), self.roles.one("id")
        # A first column of wavelengths passes for a measurement.
        label = active.pop(0) if id_ is None and active[0] == 0 else id_
        if label is None:
            return
        ids, names = list(self.used.tally.of(label))[:100], [self.names[at] for at in active]
        named_only = id_ is None or self.roles.kinds[label] is Kind.ROW_NUMBERS
        head, rows = self.used.head[:, active], self.used.rows
        if seems_transposed(self.names[label], ids, names, head, rows, named_only=named_only):
            self.decisions.add("suspected_transposed", "warning", rows=rows, columns=len(active))

    def _recipe(self, chunker: Chunker, marks: Marks) -> Recipe:
        names, used, choices, id_ = self.names, self.used, self.choices, self.roles.one("id")
        candidates = {*choices.columns, *self.fitted} or set(range(self.joined.start))
        candidates -= {*choices.exclude, *choices.supplementary, *choices.labels}
        constants = constant_measurements(self.columns, used, candidates)
        known = [*chunker.inputs, *constants]
        units, codes = self.raw.units | self.cleaning.decoder.units, self.cleaning.edits.codes
        if not self.recipe:
            codes = codes | saved_codes(self.cleaning.profile, chunker.inputs, codes)
        largest = np.nan_to_num(np.fmax(np.abs(used.low), np.abs(used.high)))
        binary = used.whole & (used.low >= 0) & (used.high <= 1)
        return Recipe(
            variables=tuple(names[at] for at in chunker.variables),
            id=None if id_ is None else names[id_],
            transform=chunker.transform,
            inputs=() if chunker.kept is None else tuple(names[at] for at in chunker.inputs),
            na=self.cleaning.decoder.na,
            missing_codes={names[at]: codes[at] for at in known if codes.get(at)},
            units={names[at]: units[at] for at in known if at in units},
            notation=Notation(
                self.raw.delimiter,
                {names[at]: marks.decimal[at] for at in known if at in marks.decimal},
                {names[at]: whole_digits(largest[at]) for at in known},
                tuple(names[at] for at in chunker.inputs if binary[at] or at in self.cleaning.decoder.truths),
            ),
            constants={names[at]: value for at, value in constants.items()},
        )

    def _table(self, name: str, file: str | None, sha256: str, chunker: Chunker, marks: Marks) -> Table:
        names, roles, cleaning, group = self.names, self.roles, self.cleaning, self.roles.one("group")
        units = self.raw.units | cleaning.decoder.units
        # Under a row-wise transform, one gap takes the whole row's values with it.
        present = np.minimum(
            cleaning.profile.numbers[chunker.variables],
            self.used.rows if chunker.transform in ROW_WISE else cleaning.profile.rows,
        )
        return Table(
            name=name,
            file=file,
            sha256=sha256,
            rows_read=cleaning.profile.rows,
            rows_used=self.used.rows,
            columns=tuple(
                Column(names[at], role, reason)
                for at, (role, reason) in enumerate(zip(roles.roles, roles.reasons, strict=True))
                if roles.kinds[at] is not Kind.EMPTY or self.raw.names[at].strip()
            ),
            recipe=self.recipe if self.recipe and self.every_row else self._recipe(chunker, marks),
            present=tuple(present.tolist()),
            departures=() if self.every_row else departures(cleaning, names, self.constants),
            numbers=tuple(names[at] for at in chunker.numbers),
            categories=tuple(Category(names[at], found.names) for at, found in chunker.categories.items()),
            group=None if group is None else names[group],
            units={names[at]: units[at] for at in roles.numeric() if at in units},
            findings=tuple(self.decisions.findings),
        )
