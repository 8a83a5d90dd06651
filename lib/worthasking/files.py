"""Writing a file whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path
from uuid import uuid4


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file, so that a crash or a full disk leaves either the old or the new content.

    >>> path = getfixture("tmp_path") / "new" / "note.txt"
    >>> write_atomically(path, b"whole")
    >>> path.read_text()
    'whole'
    """
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        with suppress(OSError):  # the new name too should outlast a power cut, where it can
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    finally:
        draft.unlink(missing_ok=True)
