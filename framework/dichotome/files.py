"""Reading and writing whole files, with errors in the user's terms."""

import os
import secrets
import shutil
from pathlib import Path
from typing import TypeAlias

from dichotome.errors import FileError

PathLike: TypeAlias = str | os.PathLike[str]


def read_file(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def write_file(path: PathLike, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole. Text becomes UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # a device or a pipe must not be replaced
        else:
            _replace(Path(path).resolve(), data)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
