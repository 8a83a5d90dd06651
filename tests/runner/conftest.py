import subprocess
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

PARAMETERS = """n: Count = 3  # a number (quick: 2)
data: File | None = None  # a file
quick: bool = False  # small"""
# Plain Python starts faster than the library, and these tests start many kernels.
PREAMBLE = """import os, time
from pathlib import Path
Count, File = int, str
results = Path(os.environ["WORTHASKING_RESULTS"])
results.mkdir()"""
SQUARE = """(results / "square.csv").write_text(f"square,code\\n{n * n},007\\n")"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def make_notebook():
    def make(*sources, parameters=PARAMETERS, path="tiny.ipynb"):
        cells = [
            new_markdown_cell("# Tiny\n\nThe square is $n^2$."),
            new_code_cell(PREAMBLE),
            new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            *(new_code_cell(s, metadata={"tags": ["answer"]}) for s in (SQUARE, *sources)),
        ]
        nbformat.write(new_notebook(cells=cells), path)
        return Path(path)

    return make


@pytest.fixture
def launch_command(launch):
    # A shell's background job, such as CI, would hand down an ignored Ctrl-C.
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from worthasking.runner.cli import main; main()"
    )
    return lambda line: launch("-c", code, *line.split(), stderr=subprocess.PIPE)


@pytest.fixture
def has_ended():
    def check(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return check
