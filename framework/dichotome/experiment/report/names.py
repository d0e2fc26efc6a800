"""Users' names as names of files."""

import re
from collections.abc import Iterable


def file_names(names: Iterable[str]) -> dict[str, str]:
    """For each name, one that is safe in a path and differs from the others by more than case."""
    safe: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        stem = candidate = re.sub(r"[^\w.+-]+", "_", name)[:60].strip("._") or "unnamed"
        while candidate.casefold() in taken:
            candidate = f"{stem}-{len(taken)}" if candidate == stem else f"{candidate}_"
        safe[name] = candidate
        taken.add(candidate.casefold())
    return safe
