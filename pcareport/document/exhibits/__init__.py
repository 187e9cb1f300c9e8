"""The rows of the report's tables, as text. Their headers and captions are in the templates."""

from pcareport.document.exhibits.components import ComponentExhibits
from pcareport.document.exhibits.data import DataExhibits
from pcareport.document.exhibits.rows import RowExhibits


class Exhibits(DataExhibits, ComponentExhibits, RowExhibits):
    """Templates know it as `rows`. Each table is made when one first asks for it."""
