"""What the reports on a user's own table share: an answer on top, and tables of user text."""

from collections.abc import Callable

import pandas as pd
from IPython.display import Markdown, display

from worthasking.notebook.results import Results, quote, show_table
from worthasking.tables import write_table
from worthasking.tables.examples import Examples

MOST_SHOWN = 40


def reserve_answer(results: Results) -> Callable[[list[str]], None]:
    """Keep a place here. The result puts paragraphs in that place, and saves them as answer.md."""
    place = display(
        Markdown("The answer appears here when the last cell has run."), display_id=True
    )

    def answer(paragraphs: list[str]) -> None:
        text = "\n\n".join(filter(None, paragraphs))
        (results.folder / "answer.md").write_text(text + "\n", encoding="utf-8")
        place.update(Markdown(text))

    return answer


def report_table(results: Results, name: str, table: pd.DataFrame, most: int = MOST_SHOWN) -> None:
    """Save a table that holds a user's text, safe for spreadsheets, and show its first rows."""
    write_table(table, results.folder / f"{name}.csv")
    show_table(table.head(most))
    if len(table) > most:
        display(Markdown(f"`{name}.csv` has all {len(table):,} rows."))


def cautions(examples: Examples) -> str:
    """What was done to the table that a reader of the answer alone must know, as Markdown.

    >>> from worthasking.tables.examples import prepare
    >>> cautions(prepare(pd.DataFrame({"size": ["1"], "notes": [""]}), None))
    'Left out: ` notes ` (empty).'
    """
    columns, sentences = examples.columns, []
    left_out = columns[columns["read as"] == "left out"].head(10)
    if named := [f"{quote(row.column)} ({row.note})" for row in left_out.itertuples()]:
        sentences.append(f"Left out: {', '.join(named)}.")
    for note in columns.loc[columns["read as"] == "label", "note"]:
        if ";" in note:  # it says more than the number of classes
            sentences.append(f"Labels: {quote(note[:300])}.")
    if examples.revealing:
        names = " and off ".join(map(quote, examples.revealing[:10]))
        sentences.append(
            f"**The label can be read off {names}.** "
            "If that is known only once a row has its label, these figures are too good: "
            "name it in `leave_out` and run again."
        )
    return " ".join(sentences)
