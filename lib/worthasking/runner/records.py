"""Saving a run with a record of what made it, and never at the cost of someone's own file."""

import hashlib
import json
import platform
import re
import sys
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
    for value in job.values.values():
        for item in value if isinstance(value, list) else [value]:
            with suppress(OSError, TypeError, ValueError):
                if (path := Path(item)).is_file():
                    version = path.stat().st_ctime_ns, path.stat().st_mtime_ns, path.stat().st_size
                    inputs[item] = _checksum_of_version(path.absolute(), *version)
    cells = [
        (cell["cell_type"], "".join(cell["source"])) for cell in json.loads(job.source)["cells"]
    ]
    return {
        "notebook": checksum(json.dumps(cells).encode()),
        "parameters": json.loads(json.dumps(job.values, default=str), parse_constant=str),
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
) -> None:
    """Save NAME.ipynb, NAME/ with its run.json, and perhaps NAME.html, in a folder."""
    import nbformat

    files = {f"{name}/{path}": content for path, content in outcome.results.items()}
    if outcome.notebook:
        files[f"{name}.ipynb"] = nbformat.writes(outcome.notebook).encode()
    if html and not outcome.error:
        from worthasking.runner.report import report

        files[f"{name}.html"] = report(outcome.notebook, name).encode()
    save(folder, files, folder / name / "run.json", {**made_by, "error": outcome.error})


def reuse_run(folder: Path, name: str, made_by: Mapping[str, Any], html: bool) -> bool:
    """Whether a folder holds this very run, whole and unchanged. A missing report is added."""
    record = read_record(folder / name / "run.json")
    if record.get("error") or any(record.get(key) != fact for key, fact in made_by.items()):
        return False
    paths = {folder / file: expected for file, expected in record["files"].items()}
    if not all(path.is_file() and checksum(path) == expected for path, expected in paths.items()):
        return False
    if html and f"{name}.html" not in record["files"]:
        import nbformat

        results = {
            p.relative_to(folder / name).as_posix(): p.read_bytes()
            for p in paths
            if p.parent != folder
        }
        notebook = nbformat.read(folder / f"{name}.ipynb", as_version=4)
        save_run(folder, name, Outcome(notebook, results, None), record, html)
    return True


def save(folder: Path, files: Mapping[str, bytes], record: Path, facts: Mapping[str, Any]) -> None:
    """Replace the files that `record` lists with these, and record these instead.

    A file in the way that is not as we wrote it is someone's work, and gets a new name.
    """
    recorded = read_record(record)
    earlier = recorded["files"]
    checksums = {name: checksum(content) for name, content in files.items()}
    for name in sorted(earlier.keys() | files.keys()):
        if not (path := folder / name).exists():
            continue
        if path.is_file() and checksum(path) in (earlier.get(name), checksums.get(name)):
            path.unlink()
        else:
            _move_aside(path)
    if record.exists() and "notebook" not in recorded:
        _move_aside(record)
    # The record comes first, so that the files of a save that is cut short are known as ours.
    text = json.dumps({**facts, "files": checksums}, indent=1, ensure_ascii=False)
    write_atomically(record, text.encode())
    for name, content in files.items():
        write_atomically(folder / name, content)


def read_record(record: Path) -> dict[str, Any]:
    """What `save` recorded: no files, if there is no such record."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        facts = json.loads(record.read_bytes())
        if all(re.fullmatch("[0-9a-f]{64}", value) for value in facts["files"].values()):
            return facts
    return {"files": {}}


def _move_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.kept{number}") for number in count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    print(f"{path} is not as a run left it, so it is kept as {kept.name}", file=sys.stderr)


@cache
def _checksum_of_version(path: Path, *version: int) -> str:
    return checksum(path)
