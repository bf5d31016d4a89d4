"""Opening the journal's file: its lock, its integrity check and its format."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from dealer.errors import DealerError
from dealer.storage import schema
from dealer.storage.migrations import migrate_journal
from dealer.storage.sqlite import (
    begin_transaction,
    connect,
    enable_wal,
    get_sidecar_path,
    get_user_version,
)

if TYPE_CHECKING:
    from filelock import BaseFileLock

CHECKPOINT_PAGES = 4000
"""A checkpoint syncs within a commit, so it is made four times rarer than by default."""
FULL_CHECK_BYTES = 32 << 20
"""A larger journal is checked as it is read, so that a launch does not slow down with history."""


def acquire_lock(path: Path) -> BaseFileLock:
    """Lock the journal until release or process exit. Waits a second for a server that is stopping.

    Raises:
        DealerError: Another server holds the lock.
    """
    import filelock  # `dealer --help` imports this module, and needs no lock.

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(get_sidecar_path(path, "lock"), mode=0o600, thread_local=False)
    try:
        lock.acquire(timeout=1)
    except filelock.Timeout:
        raise _create_busy_error(path) from None
    return lock


def open_database(path: Path) -> sqlite3.Connection:
    """Open, create or migrate a journal. A file that is refused is left as it was.

    Raises:
        DealerError: The file is damaged, in use, not a journal, or in a newer format.
    """
    version = _check_file(path) if path.exists() else 0
    db = connect(path)
    try:
        path.chmod(0o600)
        if 0 < version < schema.FORMAT:
            _migrate_exclusively(db, path)
        enable_wal(db)
        if not version:
            with begin_transaction(db):
                schema.create_tables(db)
        db.execute(schema.RETIRED_SEEDS)
        db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
    except BaseException:
        db.close()
        raise
    return db


def create_damage_error(path: Path, cause: object) -> DealerError:
    return DealerError(f"{path} is damaged ({cause}): restore a backup, or pass another --db")


def _create_busy_error(path: Path) -> DealerError:
    return DealerError(f"another server is using {path}: stop it, or pass --db")


def _migrate_exclusively(db: sqlite3.Connection, path: Path) -> None:
    """A 1.0.0 server does not take the file lock, but its connection prevents leaving WAL mode."""
    try:
        db.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise _create_busy_error(path) from None
        raise
    try:
        migrate_journal(db)
    except (ValueError, LookupError) as error:
        raise create_damage_error(path, error) from None


def _check_file(path: Path) -> int:
    """Return the journal's format, or 0 for an empty database."""
    try:
        # Writable, because a kill during a migration leaves a rollback journal to play back.
        has_rollback_journal = get_sidecar_path(path, "journal").exists()
        with closing(connect(path, readonly=not has_rollback_journal)) as db:
            (table_count,) = db.execute("SELECT count(*) FROM sqlite_schema").fetchone()
            (application_id,) = db.execute("PRAGMA application_id").fetchone()
            version = get_user_version(db)
            if (table_count, application_id, version) == (0, 0, 0):
                return 0
            if application_id != schema.APPLICATION_ID or version < 1:
                raise DealerError(f"{path} is not a dealer journal: pass another --db")
            if version > schema.FORMAT:
                raise DealerError(
                    f"{path} has format {version}, and this release reads formats up to "
                    f"{schema.FORMAT}: upgrade dealer"
                )
            if path.stat().st_size <= FULL_CHECK_BYTES:
                (result,) = db.execute("PRAGMA quick_check(1)").fetchone()
                if result != "ok":
                    raise create_damage_error(path, result.splitlines()[-1])
    except sqlite3.DatabaseError as error:
        raise create_damage_error(path, error) from None
    return version
