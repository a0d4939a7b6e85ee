"""Every kind of step. A new one is a file in this folder and a line here."""

from eigenlens._prepare.steps.changes import ChangesRecord
from eigenlens._prepare.steps.columns import ColumnsRecord
from eigenlens._prepare.steps.date_order import SortRecord
from eigenlens._prepare.steps.incomplete import IncompleteRecord
from eigenlens._prepare.steps.step import Record
from eigenlens._prepare.steps.transpose import TransposeRecord

RECORDS: tuple[type[Record], ...] = (
    TransposeRecord,
    ColumnsRecord,
    IncompleteRecord,
    SortRecord,
    ChangesRecord,
)
