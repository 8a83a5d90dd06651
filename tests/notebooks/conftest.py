import papermill
import pytest

from worthasking.paths import NOTEBOOKS, RESULTS_VARIABLE


@pytest.fixture(scope="session")
def run_notebook(tmp_path_factory):
    """`run_notebook(name, **parameters)` runs at the quick size, and returns the results folder."""

    def run(name, **parameters):
        out = tmp_path_factory.mktemp(name)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv(RESULTS_VARIABLE, str(out / name))
            papermill.execute_notebook(
                NOTEBOOKS / f"{name}.ipynb",
                out / f"{name}.ipynb",
                {"quick": True, **parameters},
                progress_bar=False,
                cwd=out,
            )
        return out / name

    return run
