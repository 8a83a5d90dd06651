"""Where the shipped notebooks and data are, and where a run's results go."""

from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp

PACKAGE = Path(__file__).resolve().parent
# A wheel holds notebooks/ and data/ inside the package; a checkout holds them at its top.
ROOT = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parents[1]
NOTEBOOKS = ROOT / "notebooks"
DATA = ROOT / "data"
RESULTS_VARIABLE = "WORTHASKING_RESULTS"  # how the runner tells a notebook where to save


def new_run_folder(name: str) -> Path:
    """Make a new folder under runs/, which is never inside notebooks/ or figures/."""
    here = Path.cwd()
    is_committed = here.is_relative_to(NOTEBOOKS) or here.is_relative_to(ROOT / "figures")
    runs = (ROOT if is_committed else here) / "runs"
    runs.mkdir(exist_ok=True)
    return Path(mkdtemp(prefix=f"{datetime.now():%Y-%m-%d_%H%M%S}_{name}_", dir=runs))
