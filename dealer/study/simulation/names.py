"""The names by which results refer to users' files."""

from collections.abc import Iterable
from pathlib import Path


def format_file_name(path: Path) -> str:
    return "".join(character if character.isprintable() else "?" for character in path.stem)


def make_names_unique(names: Iterable[str]) -> list[str]:
    """A second `mine` becomes `mine (2)`."""
    unique_names: list[str] = []
    for name in names:
        candidate, copy_number = name, 1
        while candidate in unique_names:
            copy_number += 1
            candidate = f"{name} ({copy_number})"
        unique_names.append(candidate)
    return unique_names
