"""Raw cells to a block: a matrix of the numbers, and beside it the text that is not a number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.arrays import Floats, Ints, Mask
from pcareport.data import limits
from pcareport.data.raw import Cells, as_text, holds_numbers, number_text
from pcareport.data.spelling import MISSING, TRUTH, clean, read_number

# Text columns are parsed this many cells at a time, so that a wide table costs no more than a tall one.
_BATCH_CELLS = 50_000
_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?$"
_UNTIDY = r"[^ -~]|^ | $|  "
_MAYBE_NUMBER = r"^['(+-]*\s?([A-Z]{0,2}[$]|[A-Z]{3}|kr\.?|Rs\.?)?\s?[(-]?[.,]?\d|[^ -~]"


@dataclass(frozen=True)
class Block:
    rows: Ints
    numbers: Floats
    """Rows by all columns, column-major, NaN where a cell is not a number."""
    worded: Ints
    """The columns that hold any text, ascending."""
    words: Ints
    """Rows by `worded`: positions in `vocabulary`, or -1."""
    vocabulary: pa.Array
    verbatim: dict[int, pa.Array]
    """Possible ids as they were written, so that 007 keeps its zeros."""
    commas: bool = False
    """Whether any number was written with a comma."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def nbytes(self) -> int:
        arrays = [self.numbers, self.words, self.vocabulary, *self.verbatim.values()]
        return sum(int(array.nbytes) for array in arrays)

    def take(self, keep: Mask) -> "Block":
        if keep.all():
            return self
        return replace(
            self,
            rows=self.rows[keep],
            numbers=self.numbers.T.compress(keep, axis=1).T,
            words=self.words[keep],
            verbatim={column: text.filter(keep) for column, text in self.verbatim.items()},
        )

    def select(self, columns: Sequence[int]) -> Floats:
        """Neighbouring columns come as a view."""
        if len(columns) and np.array_equal(columns, np.arange(columns[0], columns[0] + len(columns))):
            return self.numbers[:, columns[0] : columns[0] + len(columns)]
        selected: Floats = self.numbers.T[np.asarray(columns, dtype=int)].T
        return selected

    @cached_property
    def is_word(self) -> Mask:
        """By vocabulary position, with False at -1: whether the text is more than a spelling of missing."""
        if not len(self.vocabulary):
            return np.zeros(1, bool)
        return np.append(~_flags(pc.is_in(pc.utf8_lower(self.vocabulary), pa.array(sorted(MISSING)))), False)

    def codes(self, column: int) -> Ints | None:
        at = int(np.searchsorted(self.worded, column))
        return self.words[:, at] if at < len(self.worded) and self.worded[at] == column else None

    def labels(self, column: int) -> pa.Array:
        """Every cell as text, null where empty. Equal numbers get one spelling."""
        codes, numbers = self.codes(column), self.numbers[:, column]
        if codes is None:
            return number_text(numbers)
        words = self.vocabulary.take(pa.array(codes, mask=codes < 0))
        return words if np.isnan(numbers).all() else pc.coalesce(words, number_text(numbers))

    def ids(self, column: int) -> pa.Array:
        return self.verbatim[column] if column in self.verbatim else self.labels(column)

    def words_in(self, row: int) -> dict[int, str]:
        """One row's words by column, without the spellings of missing."""
        at = np.flatnonzero(self.is_word[self.words[row]])
        if not len(at):
            return {}
        texts = self.vocabulary.take(self.words[row, at]).to_pylist()
        return dict(zip(self.worded[at].tolist(), texts, strict=True))


def _flags(array: pa.Array) -> Mask:
    flags: Mask = array.fill_null(False).to_numpy(zero_copy_only=False)
    return flags


def cleaned(texts: pa.Array) -> pa.Array:
    """`clean` for a whole array, with null for what is left empty."""
    untidy = _flags(pc.match_substring_regex(texts, _UNTIDY))
    if untidy.any():
        tidied = pa.array([clean(text) for text in texts.filter(untidy).to_pylist()], pa.string())
        texts = pc.replace_with_mask(texts, pa.array(untidy), tidied)
    return pc.if_else(pc.equal(texts, ""), None, texts)


@dataclass(frozen=True)
class Decoder:
    """How this table's cells are read. The same cell gets the same reading in any chunk."""

    names: tuple[str, ...]
    """As written, to recognise a repeated header."""
    tidy_rows: bool = False
    """Whether to leave out comments and repeated headers."""
    skip_empty_rows: bool = False
    na: tuple[str, ...] = ()
    verbatim: tuple[int, ...] = ()
    truths: frozenset[int] = frozenset()
    """The columns in which yes and no count as 1 and 0."""
    units: dict[int, str] = field(default_factory=dict)
    thousands: dict[int, str] = field(default_factory=dict)
    """The columns in which the mark of 1,234 or 1.234 separates thousands."""
    extend: Callable[[Cells], Cells] | None = None

    def __call__(self, cells: Cells) -> Block:
        cells = self.extend(cells) if self.extend else cells
        rows = len(cells[0])
        numbers = np.empty((len(cells), rows))
        found = _Words(rows)
        groups: dict[tuple[str, str, bool], list[int]] = {}
        for at, column in enumerate(cells):
            if holds_numbers(column):
                _copy_numbers(column, numbers[at])
            else:
                groups.setdefault(
                    (self.units.get(at, ""), self.thousands.get(at, ""), at in self.truths), []
                ).append(at)
        width = max(_BATCH_CELLS // max(rows, 1), 1)
        for style, columns in groups.items() if rows else ():
            for start in range(0, len(columns), width):
                batch = columns[start : start + width]
                text = (
                    pa.concat_arrays([as_text(cells[at]) for at in batch])
                    if batch[1:]
                    else as_text(cells[batch[0]])
                )
                numbers[batch] = self._parse(text, batch, found, *style).reshape(len(batch), rows)
        if np.isinf(numbers).any():
            for at in np.flatnonzero(np.isinf(numbers).any(axis=1)).tolist():
                codes = np.select([numbers[at] == np.inf, numbers[at] == -np.inf], [0, 1], -1)
                found.add([at], codes, pa.array(["inf", "-inf"]))
                numbers[at, codes >= 0] = np.nan
        verbatim = {at: self._without_na(cleaned(as_text(cells[at]))) for at in self.verbatim}
        block = Block(np.arange(1, rows + 1), numbers.T, *found.merged(), verbatim, found.commas)
        block = self._declared_gaps(block.take(self._data_rows(block)))
        block.numbers.flags.writeable = False
        return block

    def _parse(
        self, text: pa.Array, batch: list[int], found: "_Words", unit: str, thousands: str, truths: bool
    ) -> Any:
        if not thousands:
            if (values := _cast(text)) is not None:
                return values
            if (
                _flags(pc.match_substring(text[:50], ",")).any()
                and not _flags(pc.match_substring(text, ".")).any()
            ):
                values = _cast(pc.replace_substring(text, ",", "."))
                found.commas |= values is not None
                if values is not None:
                    return values
        encoded = pc.dictionary_encode(text)
        if (pc.max(pc.utf8_length(encoded.dictionary)).as_py() or 0) > limits.CELL_CHARACTERS:
            raise limits.long_cell()
        distinct = cleaned(encoded.dictionary)
        plain = _flags(
            pc.match_substring_regex(distinct, r"^[-+]?\d{1,99}$" if thousands == "." else _PLAIN_NUMBER)
        )
        values = np.full(len(distinct) + 1, np.nan)
        values[:-1][plain] = distinct.filter(plain).cast(pa.float64()).to_numpy()
        odd = np.flatnonzero(~plain & (truths | _flags(pc.match_substring_regex(distinct, _MAYBE_NUMBER))))
        for at, cell in zip(odd.tolist(), distinct.take(odd).fill_null("").to_pylist(), strict=True):
            number = read_number(cell, thousands)
            if number and number.unit in ("", unit) and cell not in self.na:
                values[at] = number.value
                found.commas |= "," in cell
            elif truths:
                values[at] = TRUTH.get(cell.lower(), np.nan)
        is_text = np.isnan(values[:-1]) & _flags(distinct.is_valid())
        indices = encoded.indices.fill_null(-1).to_numpy()
        if is_text.any():
            found.add(
                batch,
                np.append(np.where(is_text, is_text.cumsum() - 1, -1), -1)[indices],
                distinct.filter(is_text),
            )
        return values[indices]

    def _data_rows(self, block: Block) -> Mask:
        keep = np.ones(len(block), bool)
        if self.skip_empty_rows:
            unsure = np.flatnonzero(np.isnan(block.numbers[:, 0]) & (block.words < 0).all(axis=1))
            keep[unsure] = ~np.isnan(block.numbers[unsure, : len(self.names)]).all(axis=1)
        if not self.tidy_rows or not len(block.worded):
            return keep
        if (first := block.codes(0)) is not None:
            comments = np.append(_flags(pc.match_substring_regex(block.vocabulary, "^(#( |#|$)|```)")), False)
            unsure = np.flatnonzero(comments[first])
            keep[unsure] &= ~np.isnan(block.numbers[unsure]).all(axis=1)
        named = (
            [at for at, name in enumerate(self.names) if name]
            if len(block.worded) + 1 >= len(self.names)
            else []
        )
        if len(named) > 1:
            header = np.ones(len(block), bool)
            for at in named[:10]:
                header &= _flags(pc.equal(block.labels(at), self.names[at]))
            keep &= ~header
        return keep

    def _without_na(self, text: pa.Array) -> pa.Array:
        return pc.if_else(pc.is_in(text, pa.array(self.na)), None, text) if self.na else text

    def _declared_gaps(self, block: Block) -> Block:
        if not self.na:
            return block
        codes = [number.value for token in self.na if (number := read_number(token)) and not number.unit]
        for code in codes:
            block.numbers[block.numbers == code] = np.nan
        block.words[np.append(_flags(pc.is_in(block.vocabulary, pa.array(self.na))), False)[block.words]] = -1
        return block


def _copy_numbers(column: Any, out: Floats) -> None:
    if isinstance(column, np.ndarray):
        out[:] = column
    else:
        column = column.cast(pa.string()).cast(pa.float64()) if pa.types.is_decimal(column.type) else column
        out[:] = column.to_numpy(zero_copy_only=False)


def _cast(text: pa.Array) -> Floats | None:
    """The numbers, if every cell is empty or a plain finite number."""
    try:
        text[:50].cast(pa.float64())  # A failing cast is slow, so find out early.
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
        self._size = 0

    def add(self, columns: list[int], codes: Ints, vocabulary: pa.Array) -> None:
        codes = codes.reshape(len(columns), -1)
        used = (codes >= 0).any(axis=1)
        self._columns.append(np.array(columns)[used])
        self._codes.append(np.where(codes[used] < 0, -1, codes[used] + self._size).astype(np.int32))
        self._vocabularies.append(vocabulary)
        self._size += len(vocabulary)

    def merged(self) -> tuple[Ints, Ints, pa.Array]:
        columns = np.concatenate(self._columns)
        order = np.argsort(columns)
        return columns[order], np.concatenate(self._codes)[order].T, pa.concat_arrays(self._vocabularies)
