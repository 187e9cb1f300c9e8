"""Text found in numeric columns."""

from dataclasses import dataclass

import numpy as np

from pcareport.data.cells.block import Block
from pcareport.data.cells.spelling import is_name
from pcareport.data.findings import SHOWN


@dataclass(frozen=True)
class Unparsed:
    cells: list[tuple[int, int, str]]
    """Row, column and text."""
    wordy_rows: list[int]
    """Rows with names where the numbers belong, as a header has."""

    @classmethod
    def of(cls, columns: list[int], block: Block) -> "Unparsed":
        among = np.flatnonzero(np.isin(block.worded, columns))
        words = block.words[:, among]
        found = block.is_word[words]
        rows, positions = (at[:SHOWN] for at in np.nonzero(found))
        numbers, places = block.rows[rows].tolist(), block.worded[among[positions]].tolist()
        texts = [text[:40] for text in block.vocabulary.take(words[rows, positions]).to_pylist()]
        counts = found.sum(axis=1)
        unlabelled = block.is_word[block.words].sum(axis=1) == counts
        suspects = np.flatnonzero((counts == len(columns)) | (unlabelled & (counts > 1)))
        wordy = [
            int(block.rows[row])
            for row in suspects[:SHOWN]
            if np.isnan(block.numbers[row]).all()
            and _are_names(block.vocabulary.take(words[row][found[row]]).to_pylist())
        ]
        return cls(list(zip(numbers, places, texts, strict=True)), wordy)

    def merge(self, other: "Unparsed") -> "Unparsed":
        return Unparsed((self.cells + other.cells)[:SHOWN], (self.wordy_rows + other.wordy_rows)[:SHOWN])


def _are_names(texts: list[str]) -> bool:
    """As opposed to a failed sample's row of "n.d." or "<0.5"."""
    return len(set(texts)) > 1 and all(text[0].isalpha() and is_name(text) for text in texts)
