"""Where the shipped notebooks and data are, and where a run's results go."""

from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp

PACKAGE = Path(__file__).resolve().parent
# A wheel holds notebooks/ and data/ inside the package; a checkout holds them at its top.
ROOT = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parents[1]
NOTEBOOKS = ROOT / "notebooks"
FIGURES = ROOT / "figures"
DATA = ROOT / "data"
RESULTS_VARIABLE = "WORTHASKING_RESULTS"  # how the runner tells a notebook where to save


def is_committed(folder: Path) -> bool:
    """Whether a folder is one of those that only `make` writes to.

    >>> is_committed(FIGURES / "02_streams"), is_committed(ROOT / "runs")
    (True, False)
    """
    return folder.is_relative_to(NOTEBOOKS) or folder.is_relative_to(FIGURES)


def runs_folder() -> Path:
    """Where runs go by default: runs/ here, but never inside notebooks/ or figures/."""
    return (ROOT if is_committed(Path.cwd()) else Path.cwd()) / "runs"


def new_run_folder(name: str) -> Path:
    """Make a new folder under runs/."""
    runs = runs_folder()
    runs.mkdir(exist_ok=True)
    return Path(mkdtemp(prefix=f"{datetime.now():%Y-%m-%d_%H%M%S}_{name}_", dir=runs))
