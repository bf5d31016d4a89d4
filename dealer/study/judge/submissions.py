"""Finds the submissions in a directory, and copies one to where its sandbox can read it."""

import shutil
import stat
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from dealer.bots.errors import BotError
from dealer.bots.sources import COMPILERS
from dealer.errors import DealerError, Refusal
from dealer.tournament.names import MAX_NAME_LENGTH, get_name_key, make_unique_name, validate_name

ENTRY_POINTS = ("run", "bot.py", "Bot.java", "bot.go", "bot.mjs", "bot.js")
"""In order of precedence."""
SOURCE_SUFFIXES = (".py", *COMPILERS, ".mjs", ".js")
MAX_SUBMISSION_BYTES = 256 << 20
_IGNORED_NAMES = ("__pycache__", "__MACOSX")


class Submission(Struct, frozen=True):
    name: str
    path: Path


def find_submissions(directory: Path, excluded: Collection[Path] = ()) -> list[Submission]:
    """Return a submission for each visible file or subdirectory, in the order of their names.

    Raises:
        DealerError: `directory` cannot be read, or has none.
    """
    excluded_paths = {path.resolve() for path in excluded}
    try:
        paths = sorted(directory.resolve().iterdir())
    except OSError as error:
        raise DealerError(f"cannot read {directory}: {error.strerror}") from None
    submissions: dict[str, Submission] = {}
    copies: Counter[str] = Counter()
    for path in paths:
        if not (path.name.startswith(".") or path.name in _IGNORED_NAMES or path in excluded_paths):
            name = make_unique_name(_derive_team_name(path), submissions, copies)
            submissions[get_name_key(name)] = Submission(name, path)
    if not submissions:
        raise DealerError(
            f"{directory} has no submissions: add a file or a directory for each team"
        )
    return list(submissions.values())


def _derive_team_name(path: Path) -> str:
    name = path.stem if path.suffix.lower() in SOURCE_SUFFIXES else path.name
    try:
        return validate_name(name[:MAX_NAME_LENGTH])
    except Refusal:
        return ascii(name)[:MAX_NAME_LENGTH]


def copy_submission(submission: Submission, target: Path) -> Path:
    """Copy the submission's files into the new directory `target`, and return its entry point.

    A symbolic link is copied as a link, so that it reaches nothing outside the sandbox.

    Raises:
        BotError: It has no bot, is a link, is too large, or cannot be read.
    """
    path = submission.path
    if path.is_symlink():
        raise BotError("is a symbolic link: replace it with a copy")
    try:
        entry_name = _find_entry_point(path)
        root, paths = (path, _list_tree(path)) if path.is_dir() else (path.parent, [path])
        if sum(each.lstat().st_size for each in paths) > MAX_SUBMISSION_BYTES:
            raise BotError(f"is larger than {MAX_SUBMISSION_BYTES >> 20} MB")
        target.mkdir()
        target.chmod(0o755)
        for source in paths:
            _copy_entry(source, target / source.relative_to(root))
    except OSError as error:
        raise BotError(f"cannot be read: {error.strerror}") from None
    return target / entry_name


def _find_entry_point(path: Path) -> str:
    if path.is_dir():
        files = {each.name.lower(): each.name for each in path.iterdir() if each.is_file()}
        if name := next((files[n.lower()] for n in ENTRY_POINTS if n.lower() in files), None):
            return name
        raise BotError(f"has no bot: expected one of {', '.join(ENTRY_POINTS)}")
    is_executable = path.stat().st_mode & stat.S_IXUSR
    if path.is_file() and (path.suffix.lower() in SOURCE_SUFFIXES or is_executable):
        return path.name
    raise BotError(f"is not a bot: expected an executable or a {', '.join(SOURCE_SUFFIXES)} file")


def _list_tree(root: Path) -> list[Path]:
    """Return every path under `root`, each directory before its contents."""
    paths: list[Path] = []
    for directory, subdirectories, files in root.walk():
        subdirectories[:] = [name for name in subdirectories if name not in (".git", "__pycache__")]
        paths += [directory / name for name in (*subdirectories, *files)]
    return paths


def _copy_entry(source: Path, target: Path) -> None:
    """Every file becomes executable, since archives lose that bit. Special files are skipped."""
    if source.is_symlink():
        target.symlink_to(source.readlink())
    elif source.is_dir():
        target.mkdir()
        target.chmod(0o755)
    elif source.is_file():
        shutil.copyfile(source, target)
        target.chmod(0o755)
