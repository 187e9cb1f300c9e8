"""A chunk of a table: a matrix of the numbers, and beside it the text that is not a number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.read.cells.spelling import MISSING
from pcareport.read.raw_table import number_text
from pcareport.support.arrays import Floats, Ints, Mask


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
    spelt: bool = False
    """Whether any number was written as text at all."""
    padded: tuple[int, ...] = ()
    """The columns in which a whole number was written with a leading zero."""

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

    def compact(self) -> "Block":
        """Without the words that none of its rows has."""
        used = np.unique(self.words[self.words >= 0])
        words = np.where(self.words < 0, -1, np.searchsorted(used, self.words))
        return replace(self, words=words, vocabulary=self.vocabulary.take(used))

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        if len(blocks) == 1:
            return blocks[0]
        worded = np.unique(np.concatenate([block.worded for block in blocks]))
        words, row, known = np.full((sum(map(len, blocks)), len(worded)), -1), 0, 0
        for block in blocks:
            own = np.where(block.words < 0, -1, block.words + known)
            words[row : row + len(block), np.searchsorted(worded, block.worded)] = own
            row, known = row + len(block), known + len(block.vocabulary)
        return cls(
            np.concatenate([block.rows for block in blocks]),
            np.asfortranarray(np.concatenate([block.numbers for block in blocks])),
            worded,
            words,
            pa.concat_arrays([block.vocabulary for block in blocks]),
            {at: pa.concat_arrays([block.verbatim[at] for block in blocks]) for at in blocks[0].verbatim},
        )

    def select(self, columns: Sequence[int] | Ints) -> Floats:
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
        return np.append(~flags(pc.is_in(pc.utf8_lower(self.vocabulary), pa.array(sorted(MISSING)))), False)

    def matching(self, pattern: str) -> Mask:
        """By vocabulary position, with False at -1: whether the text holds the regular expression."""
        return np.append(flags(pc.match_substring_regex(self.vocabulary, pattern)), False)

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


def flags(array: pa.Array) -> Mask:
    mask: Mask = array.fill_null(False).to_numpy(zero_copy_only=False)
    return mask
