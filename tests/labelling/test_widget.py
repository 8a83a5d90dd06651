import json
import os
import secrets
import shutil
import subprocess

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from worthasking.labelling import Labeller, Session, send_sheet
from worthasking.labelling.sheets import rows_out
from worthasking.paths import NOTEBOOKS


def labeller(data):
    return Labeller(Session(data, "queue", classes=["a", "b"]), batch_size=3)


def test_two_open_notebooks_lose_nothing_and_settle_their_conflict(data):
    one, two = labeller(data), labeller(data)
    first, second, third = one.queue
    one.buttons.children[0].click()
    one.buttons.children[0].click()
    two.buttons.children[1].click()  # it still showed the first row
    assert two.queue == [third]
    assert one.session.state().y.dropna().to_dict() == {second: "a"}
    later = labeller(data)
    assert (later.queue[0], "Please settle" in later.row.value) == (first, True)
    later.buttons.children[1].click()
    assert one.session.state().y.dropna().to_dict() == {first: "b", second: "a"}


def test_an_answer_that_cannot_be_saved_stays_on_show(data, monkeypatch):
    def no_space(*_):
        raise OSError("No space left on device")

    widget = labeller(data)
    row = widget.row.value
    monkeypatch.setattr("worthasking.tables.files.write_atomically", no_space)
    widget.buttons.children[0].click()
    assert "Not saved:</b> No space" in widget.message.value
    assert (widget.row.value, widget.undo.disabled) == (row, True)
    monkeypatch.undo()
    widget.buttons.children[0].click()
    assert "1 of 60" in widget.status.value


def test_it_goes_through_all_rows_that_are_not_on_a_sheet(data):
    send_sheet(Session(data, "queue"), 53)
    widget = labeller(data)
    for _ in range(7):
        assert widget.queue[0] not in rows_out(widget.session)
        widget.buttons.children[0].click()
    assert "No row is left" in widget.row.value
    assert widget.skip.disabled
    widget.undo.click()
    assert "6 of 60" in widget.status.value


@pytest.fixture
def lab(launch, wait_until, tmp_path):
    """The address of a notebook in a JupyterLab that serves the test's folder."""
    home = tmp_path / "jupyter"
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    token = secrets.token_hex()
    launch(
        *["-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"],
        "--LabApp.extension_manager=readonly",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.expose_app_in_browser=True",
        env=os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token},
        cwd=tmp_path,
        stderr=subprocess.DEVNULL,
    )
    info = wait_until(lambda: "".join(path.read_text() for path in home.glob("jpserver-*.json")))
    return lambda name: f"http://127.0.0.1:{json.loads(info)['port']}/lab/tree/{name}?token={token}"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_person_labels_rows_in_jupyterlab(table, data, lab, tmp_path):
    table.assign(note="<b>x</b> $a$").to_csv(data, index=False)
    notebook = nbformat.read(NOTEBOOKS / "11_labelling.ipynb", 4)
    for at, cell in enumerate(notebook.cells):
        if "parameters" in cell.metadata.get("tags", []):  # edited, as a user would
            cell.source = cell.source.replace("None = None", 'None = "tickets.csv"', 1)
            cell.source = cell.source.replace("None = None", 'None = "queue"', 1)
            cell.source = cell.source.replace("= []", '= ["billing", "<i>y</i>"]', 1)
        if "display(Labeller" in cell.source:
            del notebook.cells[at + 1 :]
    nbformat.write(notebook, tmp_path / "mine.ipynb")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.goto(lab("mine.ipynb"))
        page.get_by_text("| Idle").wait_for()
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        widget = page.locator(".widget-vbox")
        ticket = widget.locator("td").first
        seen = []

        def click(name):
            seen.append(ticket.inner_text())
            widget.get_by_role("button", name=name, exact=True).click()
            expect(ticket).not_to_have_text(seen[-1])

        expect(widget).to_contain_text("0 of 60 rows labelled. Keep going")
        expect(widget.locator("td").last).to_have_text("<b>x</b> $a$")
        click("billing")
        click("Skip")
        click("billing")
        click("Undo")
        expect(ticket).to_have_text(seen[2])
        click("<i>y</i>")
        widget.get_by_placeholder("Another class").fill("=new")
        click("Add class")
        click("=new")
        expect(widget).to_contain_text("4 of 60 rows labelled")
        page.screenshot(path=tmp_path / "widget.png")
        browser.close()

    session = Session(data, "queue")
    labels = dict(session.state().y.set_axis(table["ticket"]).dropna())
    assert labels == {seen[0]: "billing", seen[2]: "<i>y</i>", seen[5]: "=new", seen[6]: "=new"}
    assert not list(tmp_path.glob("*.sheet*"))
