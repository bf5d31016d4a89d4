"""Watches a judged bot's output and memory, and kills it when it exceeds a limit."""

import os
import subprocess
import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dealer.bots.processes import kill_process_group

MAX_OUTPUT_BYTES = 64 << 20
LOG_TAIL_BYTES = 8 << 10
_LOG_DRAIN_SECONDS = 1
_PROC = Path("/proc")
_PARENT_FIELD, _RSS_FIELD = 1, 21
"""Indexes among the fields of /proc/PID/stat that follow the command's name."""


class Supervisor:
    """Owns the pipe `log_descriptor`, which is the standard error of `process`."""

    def __init__(self, memory_mb: int) -> None:
        self._memory_mb = memory_mb
        self.process: subprocess.Popen[bytes] | None = None
        self.violation: str | None = None
        """Why the bot was killed."""
        self._tail = b""
        read_descriptor, self.log_descriptor = os.pipe()
        self._reader = threading.Thread(target=self._read_log, args=(read_descriptor,), daemon=True)
        self._reader.start()

    def check_memory(self, memory: MemorySnapshot) -> None:
        if self.process and memory.get_tree_bytes(self.process.pid) > self._memory_mb << 20:
            self.kill_bot(f"used more than {self._memory_mb:,} MB of memory (--memory)")

    def kill_bot(self, violation: str | None = None) -> None:
        self.violation = self.violation or violation
        if (process := self.process) and process.returncode is None:
            kill_process_group(process)

    def close(self) -> None:
        """Read the rest of the log. Call it after the bot's processes have ended."""
        os.close(self.log_descriptor)
        self._reader.join(_LOG_DRAIN_SECONDS)

    def get_log(self) -> str:
        return self._tail.decode(errors="replace")

    def _read_log(self, descriptor: int) -> None:
        size = 0
        with open(descriptor, "rb", buffering=0) as pipe:
            while data := pipe.read(1 << 16):
                size, self._tail = size + len(data), (self._tail + data)[-LOG_TAIL_BYTES:]
                if size > MAX_OUTPUT_BYTES:
                    self.kill_bot(f"printed more than {MAX_OUTPUT_BYTES >> 20} MB")


class MemorySnapshot:
    """The resident memory of every process. It is empty where there is no /proc."""

    def __init__(self) -> None:
        self._children: defaultdict[int, list[int]] = defaultdict(list)
        self._pages: dict[int, int] = {}
        for pid in filter(str.isdecimal, os.listdir(_PROC) if _PROC.is_dir() else ()):  # noqa: PTH208
            with suppress(OSError, IndexError), open(f"{_PROC}/{pid}/stat", "rb", 0) as file:  # noqa: PTH123
                fields = file.read(1024).rpartition(b")")[2].split()
                self._pages[int(pid)] = int(fields[_RSS_FIELD])
                self._children[int(fields[_PARENT_FIELD])].append(int(pid))

    def get_tree_bytes(self, pid: int) -> int:
        pages = sum(self._pages.get(each, 0) for each in self._list_tree(pid))
        return pages and pages * os.sysconf("SC_PAGE_SIZE")

    def _list_tree(self, pid: int) -> Iterable[int]:
        pids = [pid]
        for each in pids:
            pids += self._children.get(each, ())
        return pids
