from pathlib import Path

import nbformat
import pytest

from worthasking.runner import publish
from worthasking.runner.jobs import Notebook

NOISY = """import sys, ipywidgets
print(object(), results, flush=True)
print("warning", file=sys.stderr, flush=True)
print("second")
ipywidgets.IntSlider()"""


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "figures/tiny").mkdir(parents=True)
    (tmp_path / "figures/tiny/stale.png").write_text("old")
    monkeypatch.setattr(publish, "ROOT", tmp_path)
    monkeypatch.setattr(publish, "NOTEBOOKS", tmp_path / "notebooks")
    monkeypatch.setattr(publish, "FIGURES", tmp_path / "figures")


def test_only_outputs_change_and_a_rerun_changes_nothing(make_notebook):
    path = make_notebook(NOISY, path="notebooks/tiny.ipynb")
    before = nbformat.read(path, 4)
    publish.publish(Notebook(str(path)))
    first = path.read_bytes()
    publish.publish(Notebook(str(path)))
    assert path.read_bytes() == first
    after = nbformat.read(path, 4)
    assert [output.text for output in after.cells[-1].outputs] == ["<object object> tiny\nsecond\n"]
    for cell in after.cells[1:]:
        assert cell.execution_count
        cell.update(outputs=[], execution_count=None)
    assert after == before
    assert [path.name for path in Path("figures").rglob("*")] == ["tiny", "square.csv"]
    assert not list(Path("runs").iterdir())


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_failed_or_edited_notebook_is_left_alone(make_notebook, is_edited):
    path = Path("notebooks/tiny.ipynb").absolute()
    edit = f"with open({str(path)!r}, 'a') as file: file.write(' ')"
    before = make_notebook(edit if is_edited else "1 / 0", path=path).read_text()
    with pytest.raises(ValueError, match="was edited" if is_edited else "ZeroDivisionError"):
        publish.publish(Notebook(str(path)))
    assert path.read_text() == before + " " * is_edited
    assert [path.name for path in Path("figures/tiny").iterdir()] == ["stale.png"]


def test_notebooks_that_run_side_by_side_keep_their_own_outputs(make_notebook):
    paths = [make_notebook(f"print({n})", path=f"notebooks/tiny{n}.ipynb") for n in range(3)]
    publish.publish_all([Notebook(str(path)) for path in paths])
    printed = [nbformat.read(path, 4).cells[-1].outputs[0].text for path in paths]
    assert printed == ["0\n", "1\n", "2\n"]
