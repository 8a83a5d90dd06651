"""The widget that shows a row and takes its label."""

from collections.abc import Callable
from html import escape
from uuid import uuid4

import pandas as pd
from IPython import get_ipython
from ipywidgets import HTML, Button, Combobox, HBox, IntProgress, VBox

from worthasking.labelling.session import Session
from worthasking.labelling.sheets import rows_out

MAX_BUTTONS = 40  # further classes are picked in the text box
PLAIN = '<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.5">{}</div>'
CELL = '<td style="white-space:pre-wrap;overflow-wrap:anywhere;padding-left:1em">'


def is_in_jupyter() -> bool:
    """Whether a person is at the notebook. Under papermill, a cell may not ask for input.

    >>> is_in_jupyter()
    False
    """
    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent()["content"].get("allow_stdin"))


class Labeller(VBox):
    """One click for each class. The next row appears only when the answer is on the disk.

    >>> _ = (data := getfixture("tmp_path") / "fruit.csv").write_text("grams\\n5\\n7\\n150\\n")
    >>> Labeller(Session(data, classes=["plum", "apple"])).buttons.children[0].click()
    >>> int(Session(data).state().y.count())
    1
    """

    def __init__(self, session: Session, batch_size: int = 16) -> None:
        self.session, self.batch_size = session, batch_size
        self.source = f"widget {uuid4().hex[:6]}"
        self.queue: list[int] = []  # the row on show comes first
        self.history: list[int] = []  # the rows that Undo can go back to
        self.is_settling = False
        self.advice = ""
        self.row, self.status, self.message = HTML(), HTML(), HTML()
        self.progress = IntProgress(description="This batch", max=batch_size)
        self.buttons = HBox(layout={"flex_flow": "row wrap"})
        self.new_class = Combobox(placeholder="Another class")
        self.add = self._button("Add class", lambda: self._record(self.new_class.value, "answer"))
        self.skip = self._button("Skip", lambda: self._record("", "skip"))
        self.undo = self._button("Undo", self._undo)
        self.controls = HBox([self.new_class, self.add, self.skip, self.undo])
        # The buttons stand above the row, where a longer row does not move them.
        parts = [self.status, self.progress, self.buttons, self.controls, self.message, self.row]
        super().__init__(parts)
        self._act(lambda: None)

    def _button(self, text: str, action: Callable[[], None], style: str = "") -> Button:
        layout = {"width": "auto", "min_width": "6em"}
        button = Button(description=text, button_style=style, layout=layout)
        button.on_click(lambda _: self._act(action))
        return button

    def _act(self, action: Callable[[], None]) -> None:
        """Do what a button says. Meanwhile clicks are off: one would label a row not yet seen."""
        self._enable(False)
        self.message.value, stage = "&nbsp;", "Not saved"
        try:
            action()
            stage = "Cannot go on"
            self._show()
        except (OSError, ValueError) as error:
            self.message.value = PLAIN.format(f"<b>{stage}:</b> {escape(str(error))}")
            self.queue = self.queue if stage == "Not saved" else []
        self._enable(True)

    def _enable(self, is_on: bool) -> None:
        for button in (*self.buttons.children, self.add, self.skip):
            button.disabled = not (is_on and self.queue)
        self.undo.disabled = not (is_on and self.history)

    def _record(self, label: str, action: str) -> None:
        if action == "answer" and not label.strip():
            raise ValueError("type the name of the class first")
        action = "settle" if action == "answer" and self.is_settling else action
        self.session.record(self.queue[0], label, self.source, action)
        self.history.append(self.queue.pop(0))
        self.new_class.value = ""

    def _undo(self) -> None:
        self.session.record(self.history[-1], "", self.source, "undo")
        self.queue.insert(0, self.history.pop())

    def _show(self) -> None:
        session, state = self.session, self.session.state()
        self.queue = [row for row in dict.fromkeys(self.queue) if pd.isna(state.y.iloc[row])]
        if not self.queue:
            self.queue = [row for row in state.unsettled if row not in self.history]
            self.queue += session.next_rows(state, self.batch_size, but=rows_out(session))
            self.progress.max, self.advice = len(self.queue), session.advice(state)
        self.progress.value = self.progress.max - len(self.queue)
        self.status.value = (
            f"<b>{state.y.count():,} of {len(state.y):,} rows labelled.</b> {self.advice}"
        )
        known, before = session.classes(state), [b.description for b in self.buttons.children]
        classes = [name for name in dict.fromkeys(before + known) if name in known]  # none moves
        self.new_class.options = classes[MAX_BUTTONS:]
        if classes[:MAX_BUTTONS] != before:
            self.buttons.children = [self._class_button(name) for name in classes[:MAX_BUTTONS]]
        if not self.queue:
            self.row.value = "No row is left to ask about, but for any on a sheet."
            return
        cells = session.shown.iloc[self.queue[0]].to_dict()
        self.is_settling = self.queue[0] in state.conflicts
        if self.is_settling:
            cells = {"Please settle": state.conflicts[self.queue[0]]} | cells
        lines = (
            f"<tr><th>{escape(name)}</th>{CELL}{escape(cell)}</td></tr>"
            for name, cell in cells.items()
        )
        self.row.value = PLAIN.format(f"<table>{''.join(lines)}</table>")

    def _class_button(self, name: str) -> Button:
        return self._button(name, lambda: self._record(name, "answer"), "primary")
