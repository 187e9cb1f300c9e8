"""The rows of the report's tables, as text. Their headers and captions are in the templates."""

from pcareport.document.tables.components import ComponentTables
from pcareport.document.tables.data import DataTables
from pcareport.document.tables.items import ItemTables
from pcareport.document.tables.rows import RowTables
from pcareport.document.tables.survey import SurveyTables


class Tables(DataTables, ComponentTables, ItemTables, RowTables, SurveyTables):
    """Templates know it as `rows`. Each table is made when one first asks for it."""
