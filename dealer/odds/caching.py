# mypy: disable-error-code="no-untyped-call"
"""A Numba disk cache for which a stale, corrupt or unwritable file is only a cache miss.

Numba's own watches a single source file, has no checksum and raises on I/O errors. The classes
extended here are not public, so pyproject.toml caps Numba's version.
"""

import hashlib
import inspect
import logging
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps

from dealer.odds import progress
from dealer.odds.fingerprint import hash_sources

LOG = logging.getLogger(__name__)


def enable_cache(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Cache `dispatcher`, which compiles `function`, if there is a writable cache directory."""
    with suppress(RuntimeError, OSError):
        dispatcher._cache = _FaultTolerantCache(function)


class _FaultTolerantCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        source_digest = hash_sources(function.__module__, Path(inspect.getfile(function)))
        self._cache_file = _VerifiedCacheFile(
            self.cache_path, self._impl.filename_base, source_digest
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception as error:  # Unpickling corrupt data can raise any exception.
            LOG.info("discarding %r in %s: %r", self, self.cache_path, error)
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception as error:  # Saving also unpickles the index.
            LOG.info("cannot write %r to %s: %r", self, self.cache_path, error)
        else:
            progress.saved = True


class _VerifiedCacheFile(IndexDataCacheFile):
    """Each data file has its own key and checksum, since the index is written separately.

    Otherwise, a failed or concurrent write would leave a fresh index that points to other code.
    """

    def load(self, key: Any) -> Any:
        if (entry := super().load(key)) is None:
            return None
        stored_key, checksum, payload = entry
        if stored_key != key or checksum != self._compute_checksum(payload):
            raise ValueError("the data file's key or checksum does not match")
        return pickle.loads(payload)

    def save(self, key: Any, data: Any) -> None:
        payload = dumps(data)
        super().save(key, (key, self._compute_checksum(payload), payload))

    def _compute_checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._source_stamp + self._version.encode() + payload).digest()
