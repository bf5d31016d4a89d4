"""SQLite connections and transactions, for the journal and the grade store."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def get_sidecar_path(path: Path, suffix: str) -> Path:
    return path.with_name(f"{path.name}-{suffix}")


def connect(path: Path, *, readonly: bool = False) -> sqlite3.Connection:
    """Connect without implicit transactions. A new file is readable by its owner alone."""
    if not readonly and not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    uri = path.as_uri() + ("?mode=ro" if readonly else "")
    return sqlite3.connect(uri, timeout=1, uri=True, autocommit=True, check_same_thread=False)


def enable_wal(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")


def get_user_version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def begin_transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Commit if the block completes, and otherwise roll back."""
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")
