"""Getting labels from people, by a widget or by sheets, and keeping every answer."""

from worthasking.labelling.session import Session
from worthasking.labelling.sheets import conflict_sheet, send_sheet, sheets_out, take_sheets
from worthasking.labelling.widget import Labeller, is_in_jupyter

__all__ = [
    "Labeller",
    "Session",
    "conflict_sheet",
    "is_in_jupyter",
    "send_sheet",
    "sheets_out",
    "take_sheets",
]
