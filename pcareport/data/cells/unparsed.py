"""Text found in numeric columns."""

from dataclasses import dataclass

import numpy as np

from pcareport.data.cells.block import Block
from pcareport.data.cells.spelling import is_name
from pcareport.data.decisions import SHOWN


@dataclass(frozen=True)
class Unparsed:
    """Text in numeric columns."""

    cells: list[tuple[int, int, str]]
    """Row, column and text."""
    wordy_rows: list[int]
    """Rows with names where the numbers belong, as a header has."""

    @classmethod
    def of(cls, columns: list[int], block: Block) -> "Unparsed":
        among = np.flatnonzero(np.isin(block.worded, columns))
        words = block.words[:, among]
        found = block.is_word[words]
        rows, positions = (at[:SHOWN].tolist() for at in np.nonzero(found))
        cells = [
            (
                int(block.rows[row]),
                int(block.worded[among[at]]),
                block.vocabulary[words[row, at]].as_py()[:40],
            )
            for row, at in zip(rows, positions, strict=True)
        ]
        unlabelled = block.is_word[block.words].sum(axis=1) == found.sum(axis=1)
        suspects = np.flatnonzero(
            (found.sum(axis=1) == len(columns)) | (unlabelled & (found.sum(axis=1) > 1))
        )
        wordy = [
            int(block.rows[row])
            for row in suspects[:SHOWN]
            if np.isnan(block.numbers[row]).all()
            and _are_names(block.vocabulary.take(words[row][found[row]]).to_pylist())
        ]
        return cls(cells, wordy)

    def merge(self, other: "Unparsed") -> "Unparsed":
        return Unparsed((self.cells + other.cells)[:SHOWN], (self.wordy_rows + other.wordy_rows)[:SHOWN])


def _are_names(texts: list[str]) -> bool:
    """As opposed to a failed sample's row of "n.d." or "<0.5"."""
    return len(set(texts)) > 1 and all(text[0].isalpha() and is_name(text) for text in texts)
