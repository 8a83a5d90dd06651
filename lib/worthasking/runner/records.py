"""Saving a run with a record of what made it, and never at the cost of someone's own file."""

import hashlib
import json
import platform
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any

from worthasking.files import write_atomically
from worthasking.paths import DATA, PACKAGE, is_committed
from worthasking.runner.execute import Outcome
from worthasking.runner.jobs import Job


def checksum(content: bytes | Path) -> str:
    """The SHA-256 of some bytes or of a file.

    >>> checksum(b"abc")[:8]
    'ba7816bf'
    """
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def installation() -> dict[str, Any]:
    """The versions in use, and checksums of the library's code and of the data that it ships.

    >>> installation()["versions"]["python"] == platform.python_version()
    True
    """
    required = [r for r in metadata.requires("worthasking") or [] if "extra ==" not in r]
    names = ["worthasking", *(re.split(r"[^\w.-]", r)[0] for r in required)]
    versions = {name: metadata.version(name) for name in names}
    code = sorted(checksum(path) for path in PACKAGE.rglob("*.py"))
    return {
        "versions": {"python": platform.python_version()} | versions,
        "library": checksum("".join(code).encode()),
        "shipped_data": {p.name: checksum(p) for p in sorted(DATA.glob("*")) if p.is_file()},
    }


def provenance(job: Job) -> dict[str, Any]:
    """All that a job's results depend on. Any parameter that names a file counts as an input."""
    inputs = {}
    for name, value in job.values.items():
        for item in value if isinstance(value, list) else [value]:
            with suppress(OSError, TypeError, ValueError):
                if Path(item).is_file():
                    inputs[name if item is value else f"{name}: {item}"] = checksum(Path(item))
    cells = ["".join(cell["source"]) for cell in json.loads(job.source)["cells"]]
    return {
        "notebook": checksum(json.dumps(cells).encode()),
        "parameters": json.loads(json.dumps(job.values, default=str)),
        "inputs": inputs,
        **installation(),
    }


def check_destination(folder: Path, job: Job, notebook: Path) -> None:
    """Refuse a folder in which a run would replace committed results, or what it reads."""
    folder = folder.resolve()
    if is_committed(folder):
        raise ValueError(f"only `make` writes to {folder}: choose another --out")
    replaced = {folder / name for name in read_record(folder / job.name / "run.json")["files"]}
    for path in (notebook, *(Path(path).resolve() for path in job.inputs.values())):
        if path in replaced or path == folder / f"{job.name}.ipynb":
            raise ValueError(f"the run would replace {path}, which it reads: choose another --out")
    folder.mkdir(parents=True, exist_ok=True)


def save_run(
    folder: Path, name: str, outcome: Outcome, made_by: Mapping[str, Any], html: bool
) -> list[Path]:
    """Save NAME.ipynb, NAME.html and NAME/ in a folder. Return the files that were moved aside."""
    import nbformat

    files = {f"{name}/{path}": content for path, content in outcome.results.items()}
    files[f"{name}.ipynb"] = nbformat.writes(outcome.notebook).encode()
    if html and not outcome.error:
        from worthasking.runner.report import report

        files[f"{name}.html"] = report(outcome.notebook).encode()
    return save(folder, files, folder / name / "run.json", {**made_by, "error": outcome.error})


def save(
    folder: Path, files: Mapping[str, bytes], record: Path, facts: Mapping[str, Any]
) -> list[Path]:
    """Replace the files that `record` lists with these, and record these instead.

    A file in the way that is not as we wrote it is someone's work, and gets a new name.
    """
    earlier = read_record(record)["files"]
    checksums = {name: checksum(content) for name, content in files.items()}
    kept = []
    for name in sorted(earlier.keys() | files.keys()):
        if not (path := folder / name).exists():
            continue
        if path.is_file() and checksum(path) in (earlier.get(name), checksums.get(name)):
            path.unlink()
        else:
            kept.append(_move_aside(path))
    if record.exists() and not earlier:
        kept.append(_move_aside(record))
    # The record comes first, so that the files of a save that is cut short are known as ours.
    text = json.dumps({**facts, "files": checksums}, indent=1, ensure_ascii=False)
    write_atomically(record, text.encode())
    for name, content in files.items():
        write_atomically(folder / name, content)
    return kept


def read_record(record: Path) -> dict[str, Any]:
    """What `save` recorded: no files, if there is no such record."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        facts = json.loads(record.read_bytes())
        if all(re.fullmatch("[0-9a-f]{64}", value) for value in facts["files"].values()):
            return facts
    return {"files": {}}


def _move_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.kept{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))
