"""Tickets saved on disk. A running bot locks its own, so only an abandoned seat is rejoined."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import filelock
import msgspec
import platformdirs

from dealer.bots.client import Ticket


class SavedSeat:
    """A ticket file, locked until it is closed or the process exits.

    Raises:
        OSError: The file is already locked, or cannot be created.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock_path = path.with_suffix(".lock")
        self._lock = filelock.FileLock(self._lock_path, timeout=0, mode=0o600, thread_local=False)
        self._lock.acquire()

    @classmethod
    def create(cls, owner: str, ticket: Ticket) -> Self:
        get_seat_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        seat = cls(get_seat_directory() / f"{_hash_owner(owner)}-{uuid.uuid4().hex}.json")
        seat._path.touch(mode=0o600)
        seat._path.write_bytes(msgspec.json.encode(ticket))
        return seat

    @classmethod
    def claim_unlocked(cls, owner: str) -> Iterator[tuple[Self, Ticket]]:
        """Lock and yield each unlocked seat of `owner`. The caller closes or deletes each one."""
        for path in sorted(get_seat_directory().glob(f"{_hash_owner(owner)}-*.json")):
            try:
                seat = cls(path)
            except OSError:  # Includes the timeout of a lock that is held.
                continue
            try:
                ticket = msgspec.json.decode(path.read_bytes(), type=Ticket)
            except OSError, msgspec.DecodeError, UnicodeError:
                seat.delete()
            else:
                yield seat, ticket

    def close(self) -> None:
        self._lock.release()

    def delete(self) -> None:
        with suppress(OSError):
            self._path.unlink(missing_ok=True)
            self.close()
            self._lock_path.unlink(missing_ok=True)
        self.close()


def get_seat_directory() -> Path:
    return platformdirs.user_data_path("dealer", appauthor=False) / "seats"


def _hash_owner(owner: str) -> str:
    return hashlib.sha256(ascii(owner).encode()).hexdigest()[:16]
