import nbformat
import pytest

from worthasking.runner.execute import execute
from worthasking.runner.jobs import Notebook


@pytest.fixture(scope="session")
def run_notebook(tmp_path_factory):
    """`run_notebook(name, **parameters)` runs at the quick size, and returns the results folder.

    The executed notebook is saved beside that folder.
    """

    def run(name, **parameters):
        out, job = tmp_path_factory.mktemp("run"), Notebook(name).job({"quick": True, **parameters})
        outcome = execute(job, cwd=out, show_progress=False)
        nbformat.write(outcome.notebook, out / f"{job.name}.ipynb")
        assert outcome.error is None
        for file, content in outcome.results.items():
            path = out / job.name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return out / job.name

    return run
