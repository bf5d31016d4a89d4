"""Captures what a bot writes to standard output and standard error."""

import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

MAX_OUTPUT_BYTES = 8 << 20


def read_output_tail(descriptor: int) -> str:
    """Return the last `MAX_OUTPUT_BYTES` of the file that is open as `descriptor`."""
    size = os.lseek(descriptor, 0, os.SEEK_END)
    skipped = os.lseek(descriptor, max(0, size - MAX_OUTPUT_BYTES), os.SEEK_SET)
    text = os.read(descriptor, MAX_OUTPUT_BYTES).decode(errors="replace")
    return f"[{skipped:,} bytes of output are left out]\n{text}" if skipped else text


@contextmanager
def capture_output() -> Iterator[Callable[[], str]]:
    """Redirect descriptors 1 and 2, which covers C libraries too. Yield a function to read them."""

    def flush_streams() -> None:
        sys.stdout.flush()
        sys.stderr.flush()

    def read_output() -> str:
        flush_streams()
        return read_output_tail(file.fileno())

    with tempfile.TemporaryFile() as file:
        flush_streams()
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Line buffering keeps it in order with standard error.
            sys.stdout.reconfigure(line_buffering=True, encoding="utf-8", errors="backslashreplace")
        duplicates = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        try:
            for descriptor in duplicates:
                os.dup2(file.fileno(), descriptor)
            yield read_output
        finally:
            flush_streams()
            for descriptor, duplicate in duplicates.items():
                os.dup2(duplicate, descriptor)
                os.close(duplicate)
