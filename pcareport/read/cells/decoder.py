"""Raw cells to blocks."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.read import limits
from pcareport.read.cells.answers import answer_key, exact_key, is_no_answer
from pcareport.read.cells.block import Block, flags
from pcareport.read.cells.characters import with_points
from pcareport.read.cells.gaps import blanked
from pcareport.read.cells.qualifiers import read_qualified
from pcareport.read.cells.spelling import ALWAYS_MISSING, MISSING, TRUTH, clean, read_number
from pcareport.read.raw_table import Cells, MatrixCells, as_text, holds_numbers
from pcareport.support.arrays import Floats, Ints, Mask

# Text columns are parsed this many cells at a time, so that a wide table costs no more than a tall one.
_BATCH_CELLS = 50_000
_PLAIN_WHOLE = r"^[-+]?\d{1,99}$"
_PLAIN_NUMBER = r"^[-+]?(\d{1,99}(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?$"
_USUAL_GAPS = [spell(gap) for gap in sorted(MISSING) for spell in (str.lower, str.upper, str.title)]
_UNTIDY = r"[^ -~]|^ | $|  "
_MAYBE_NUMBER = r"^['=\"(+-]*\s?([A-Z]{0,2}[$]|[A-Z]{3}|kr\.?|Rs\.?)?\s?[(-]?[.,]?\d|[^ -~]"


def cleaned(texts: pa.Array) -> pa.Array:
    """`clean` for a whole array, with null for what is left empty."""
    untidy = flags(pc.match_substring_regex(texts, _UNTIDY))
    if untidy.any():
        tidied = pa.array([clean(text) for text in texts.filter(untidy).to_pylist()], pa.string())
        texts = pc.replace_with_mask(texts, pa.array(untidy), tidied)
    return blanked(texts, pc.equal(texts, ""))


class _Style(NamedTuple):
    unit: str
    thousands: str
    qualified: bool
    scores: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Decoder:
    """How this table's cells are read. The same cell gets the same reading in any chunk."""

    names: tuple[str, ...]
    """As written, to recognise a repeated header. With none, such headers and comments are not looked for."""
    skip_empty_rows: bool = False
    na: tuple[str, ...] = ()
    verbatim: tuple[int, ...] = ()
    truths: frozenset[int] = frozenset()
    """The columns in which yes and no count as 1 and 0."""
    words: dict[int, dict[str, float]] = field(default_factory=dict)
    """By column, the number that each answer stands for."""
    ticks: frozenset[int] = frozenset()
    """The columns in which any mark counts as 1, and a blank as 0."""
    qualified: frozenset[int] = frozenset()
    """The columns in which a number may have a flag, or be a limit."""
    units: dict[int, str] = field(default_factory=dict)
    thousands: dict[int, str] = field(default_factory=dict)
    """The columns in which the mark of 1,234 or 1.234 separates thousands."""
    extend: Callable[[Cells], Cells] | None = None

    def __call__(self, cells: Cells) -> Block:
        cells = self.extend(cells) if self.extend else cells
        rows = cells.matrix.shape[0] if isinstance(cells, MatrixCells) else len(cells[0])
        numbers = np.empty((len(cells), rows))
        found, spelt, padded = _Words(rows), False, list[int]()
        groups: dict[_Style, list[int]] = {}
        run = range(0)
        if isinstance(cells, MatrixCells) and not self.ticks:
            run = cells.run
            cells.copy_to(numbers[run.start : run.stop])
        for at in (*range(run.start), *range(run.stop, len(cells))):
            column = cells[at]
            if at in self.ticks:
                numbers[at] = _is_ticked(column)
            elif holds_numbers(column):
                numbers[at] = _as_numbers(column)
            else:
                scores = tuple(self.scores_in(at).items())
                style = _Style(
                    self.units.get(at, ""), self.thousands.get(at, ""), at in self.qualified, scores
                )
                groups.setdefault(style, []).append(at)
        width = max(_BATCH_CELLS // max(rows, 1), 1)
        for style, columns in groups.items() if rows else ():
            for start in range(0, len(columns), width):
                batch = columns[start : start + width]
                text = pa.concat_arrays([as_text(cells[at]) for at in batch])
                numbers[batch] = self._parse(text, batch, found, style).reshape(len(batch), rows)
                spelt = spelt or not np.isnan(numbers[batch]).all()
                padded += _padded(text, batch, numbers)
        largest = max(np.fmax.reduce(numbers, None, initial=0), -np.fmin.reduce(numbers, None, initial=0))
        if largest > limits.MAGNITUDE:
            _set_aside_huge(numbers, found)
        verbatim = {at: self._without_na(cleaned(as_text(cells[at]))) for at in self.verbatim}
        block = Block(np.arange(1, rows + 1), numbers.T, *found.merged(), verbatim, found.commas, spelt)
        block = self._declared_gaps(replace(block, padded=tuple(padded)).take(self._data_rows(block)))
        if self.ticks:  # Only now, so that an empty row is still seen to be one.
            block.numbers[:, list(self.ticks)] = np.nan_to_num(block.numbers[:, list(self.ticks)])
        block.numbers.flags.writeable = False
        return block

    def scores_in(self, column: int) -> dict[str, float]:
        return self.words.get(column) or (TRUTH if column in self.truths else {})

    def _parse(self, text: pa.Array, batch: list[int], found: "_Words", style: _Style) -> Floats:
        """By the quickest way that will do. What is no number goes to `found`."""
        if not style.thousands and (values := _cast(text)) is not None:
            return values
        values, rest = self._bulk(text, found, style)
        encoded = pc.dictionary_encode(text.filter(rest))
        if (pc.max(pc.utf8_length(encoded.dictionary)).as_py() or 0) > limits.CELL_CHARACTERS:
            raise limits.long_cell()
        distinct = cleaned(encoded.dictionary)
        numbers, unread = _plain_numbers(distinct, style)
        scores = dict(style.scores)
        hopeful = bool(scores or style.qualified) | flags(pc.match_substring_regex(distinct, _MAYBE_NUMBER))
        odd = np.flatnonzero(unread & hopeful)
        for at, cell in zip(odd.tolist(), distinct.take(odd).to_pylist(), strict=True):
            number = read_number(cell, style.thousands)
            if style.qualified and not (number and number.unit == style.unit):
                number = qualified.number if (qualified := read_qualified(cell, style.thousands)) else number
            if number and number.unit in ("", style.unit) and cell not in self.na:
                numbers[at] = number.value
                found.commas |= "," in cell
            elif scores:
                numbers[at] = scores.get(exact_key(cell), scores.get(answer_key(cell), np.nan))
                unread[at] = scores == TRUTH or not is_no_answer(cell)
        indices = encoded.indices.to_numpy()
        values[rest] = numbers[indices]
        if (is_text := unread & np.isnan(numbers)).any():
            codes = np.full(len(text), -1)
            codes[rest] = np.where(is_text, is_text.cumsum() - 1, -1)[indices]
            found.add(batch, codes, distinct.filter(is_text))
        return values

    def _bulk(self, text: pa.Array, found: "_Words", style: _Style) -> tuple[Floats, Mask]:
        """As `_plain_numbers`, with decimal commas too, and quicker where the rest is only gaps."""
        has_commas = not style.thousands and _any_has(text[:500], ",")
        rest = flags(pc.is_in(text, pa.array([*_USUAL_GAPS, *self.na])))
        pointed = with_points(text) if has_commas else text
        plain = pointed.filter(~rest)
        if style.thousands or (cast := _cast(plain)) is None:
            cast, unread = _plain_numbers(plain, style)
        else:
            unread = np.zeros(len(plain), bool)
        values = np.full(len(text), np.nan)
        values[~rest] = cast
        rest[~rest] = unread
        found.commas |= has_commas and _any_has(text.filter(~rest), ",")
        return values, rest

    def _data_rows(self, block: Block) -> Mask:
        keep = np.ones(len(block), bool)
        if self.skip_empty_rows:
            unsure = np.flatnonzero(np.isnan(block.numbers[:, 0]) & (block.words < 0).all(axis=1))
            keep[unsure] = ~np.isnan(block.numbers[unsure, : len(self.names)]).all(axis=1)
        if not self.names or not len(block.worded):
            return keep
        if (first := block.codes(0)) is not None:
            unsure = np.flatnonzero(block.matching("^(#( |#|$)|```)")[first])
            keep[unsure] &= ~np.isnan(block.numbers[unsure]).all(axis=1)
        is_wordy = len(block.worded) + 1 >= len(self.names)
        if is_wordy and len(named := [at for at, name in enumerate(self.names) if name]) > 1:
            header = np.ones(len(block), bool)
            for at in named[:10]:
                header &= flags(pc.equal(block.labels(at), self.names[at]))
            keep &= ~header
        return keep

    def _without_na(self, text: pa.Array) -> pa.Array:
        return blanked(text, pc.is_in(text, pa.array(self.na))) if self.na else text

    def _declared_gaps(self, block: Block) -> Block:
        if not self.na:
            return block
        for number in map(read_number, self.na):
            if number and not number.unit:
                block.numbers[block.numbers == number.value] = np.nan
        block.words[np.append(flags(pc.is_in(block.vocabulary, pa.array(self.na))), False)[block.words]] = -1
        return block


def _is_ticked(column: Any) -> Floats:
    """NaN for a blank. A later batch may write its blanks as 0 or no."""
    marks = pc.utf8_lower(cleaned(as_text(column)))
    is_no = flags(pc.is_in(marks, pa.array(["0", "no", "false", *sorted(ALWAYS_MISSING), "na"])))
    return np.where(flags(marks.is_valid()), ~is_no, np.nan)


def _as_numbers(column: Any) -> Any:
    if isinstance(column, np.ndarray):
        return column
    column = column.cast(pa.string()).cast(pa.float64()) if pa.types.is_decimal(column.type) else column
    return column.to_numpy(zero_copy_only=False)


def _set_aside_huge(numbers: Floats, found: "_Words") -> None:
    huge = np.abs(numbers) > limits.MAGNITUDE
    columns = np.flatnonzero(huge.any(axis=1))
    distinct, positions = np.unique(numbers[huge], return_inverse=True)
    codes = np.full((len(columns), numbers.shape[1]), -1)
    codes[huge[columns]] = positions
    found.add(columns.tolist(), codes, pa.array([f"{value:g}" for value in distinct]))
    numbers[huge] = np.nan


def _padded(text: pa.Array, batch: list[int], numbers: Floats) -> list[int]:
    """Nobody writes a quantity as 07184. Columns that start with fractions are spared the search."""
    if (numbers[batch, :32] % 1 > 0).any(axis=1).all():
        return []
    leads = flags(pc.starts_with(text, "0")).reshape(len(batch), -1)
    return list(compress(batch, np.asarray((leads & (numbers[batch] >= 1)).any(axis=1))))


def _any_has(text: pa.Array, mark: str) -> bool:
    return bool(flags(pc.match_substring(text, mark)).any())


def _plain_numbers(text: pa.Array, style: _Style) -> tuple[Floats, Mask]:
    """The cells that Arrow can read, and which others are not empty."""
    plain = flags(pc.match_substring_regex(text, _PLAIN_WHOLE if style.thousands == "." else _PLAIN_NUMBER))
    values = np.full(len(text), np.nan)
    values[plain] = text.filter(plain).cast(pa.float64()).to_numpy()
    return values, ~plain & flags(text.is_valid())


def _cast(text: pa.Array) -> Floats | None:
    """The numbers, if every cell is empty or a plain finite number."""
    try:
        text[:500].cast(pa.float64())  # A failing cast is slow, so find out early.
        values: Floats = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return values if np.isfinite(values).sum() == len(text) - text.null_count else None


class _Words:
    """Gathers the text of a block, a batch of columns at a time."""

    def __init__(self, rows: int) -> None:
        self.commas = False
        self._columns: list[Ints] = [np.zeros(0, int)]
        self._codes: list[Ints] = [np.zeros((0, rows), np.int32)]
        self._vocabularies: list[pa.Array] = [pa.nulls(0, pa.string())]

    def add(self, columns: list[int], codes: Ints, vocabulary: pa.Array) -> None:
        codes = codes.reshape(len(columns), -1)
        used, known = (codes >= 0).any(axis=1), sum(map(len, self._vocabularies))
        self._columns.append(np.array(columns)[used])
        self._codes.append(np.where(codes[used] < 0, -1, codes[used] + known).astype(np.int32))
        self._vocabularies.append(vocabulary)

    def merged(self) -> tuple[Ints, Ints, pa.Array]:
        added = np.concatenate(self._columns)
        columns, positions = np.unique(added, return_inverse=True)
        parts = np.concatenate(self._codes)
        codes = np.full((len(columns), parts.shape[1]), -1, np.int32)
        for position, part in zip(positions.tolist(), parts, strict=True):
            np.maximum(codes[position], part, out=codes[position])  # A column may have been added twice.
        return columns, codes.T, pa.concat_arrays(self._vocabularies)
