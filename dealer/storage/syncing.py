"""Making the journal's commits survive a power cut, with one sync for all concurrent callers."""

import logging
import os
import sys
import threading
import time
from pathlib import Path

from dealer.execution.runtime import Runtime
from dealer.storage.sqlite import get_sidecar_path

log = logging.getLogger(__name__)


class JournalSyncer:
    """Syncs the write-ahead log, which SQLite has already written when a commit returns.

    A failure is final: the kernel may drop the pages that it could not write, so a later sync
    that succeeds proves nothing about them.
    """

    def __init__(self, journal_path: Path, runtime: Runtime) -> None:
        self._path = get_sidecar_path(journal_path, "wal")
        self._runtime = runtime
        self._descriptor: int | None = None
        self._condition = threading.Condition(threading.Lock())
        self.commit_count = 1
        """The journal counts its commits here. The first stands for those of earlier launches."""
        self._synced_count = 0
        self.started_at: float | None = None
        """When the sync in progress began."""
        self.failure: str | None = None

    def close(self) -> None:
        if self._descriptor is not None and self.started_at is None:
            os.close(self._descriptor)
        self._descriptor, self.failure = None, self.failure or "the server is stopping"

    def wait_until_synced(self) -> bool:
        """Return True once every commit so far is on disk, or False if a sync has failed."""
        target_count = self.commit_count
        while self._synced_count < target_count and not self.failure:
            with self._condition:
                if self.started_at is not None:
                    self._condition.wait()
                    continue
                if self._synced_count >= target_count or self.failure:
                    break
                self.started_at = time.monotonic()
            try:
                self._runtime.run_blocking(self._sync_log)
            finally:
                with self._condition:
                    self.started_at = None
                    self._condition.notify_all()
            if self.failure:
                log.error("The journal cannot be synced (%s): restart the server", self.failure)
        return self._synced_count >= target_count

    def _sync_log(self) -> None:
        """Runs in another thread. SQLite holds no lock on the log, so closing it releases none."""
        covered_count = self.commit_count
        try:
            if self._descriptor is None:
                self._descriptor = os.open(self._path, os.O_RDWR)
                _sync_directory(self._path.parent)
            _sync_file(self._descriptor)
        except OSError as error:
            self.failure = error.strerror or str(error)
        else:
            self._synced_count = covered_count


def _sync_file(descriptor: int) -> None:
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache.
        import fcntl

        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    else:
        getattr(os, "fdatasync", os.fsync)(descriptor)


def _sync_directory(path: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
