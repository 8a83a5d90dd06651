import re

import nbformat
import pytest

from worthasking.runner.jobs import PAPERS, Notebook

SOLUTION = re.compile(r"<details><summary>Solution</summary>.*?```python\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("number", PAPERS)
def test_the_folded_solutions_run_after_the_chapter(number, run_notebook, tmp_path):
    chapter = Notebook(number)
    notebook = nbformat.reads(chapter.source, as_version=4)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    solutions = SOLUTION.findall(prose)
    assert len(solutions) == prose.count("<details>") >= 3
    assert all("assert " in solution for solution in solutions)

    last = "(results.folder / 'solved').touch()"
    notebook.cells += map(nbformat.v4.new_code_cell, [*solutions, last])
    nbformat.write(notebook, tmp_path / chapter.path.name)
    assert (run_notebook(str(tmp_path / chapter.path.name)) / "solved").exists()
