"""The real `dealer play` in a pseudo-terminal, for tests and benchmarks."""

import os
import pty
import select
import subprocess
import termios
import time
from contextlib import suppress

from harness.command import DEALER, ROOT, create_environment


class TerminalProcess:
    def __init__(self, *options, size=(80, 24), **env):
        self.master_fd, self.slave_fd = pty.openpty()
        termios.tcsetwinsize(self.slave_fd, size[::-1])
        self.initial_modes = self.modes
        self.output = b""
        self._search_offset = 0
        env = create_environment(TERM="xterm-256color", COLORTERM="truecolor", PYTHONUTF8=1, **env)
        self.process = subprocess.Popen(
            [*DEALER, "play", *options],
            stdin=self.slave_fd,
            stdout=self.slave_fd,
            stderr=self.slave_fd,
            cwd=ROOT,
            env=env | {"COLUMNS": str(size[0]), "LINES": str(size[1])},
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        with suppress(AssertionError):
            self.wait_for_exit(10)
        self.process.kill()
        self.process.wait()
        os.close(self.master_fd)
        os.close(self.slave_fd)

    @property
    def modes(self):
        return termios.tcgetattr(self.slave_fd)

    def send_keys(self, keys):
        self._search_offset = len(self.output)
        os.write(self.master_fd, keys.encode())

    def _read_output(self, seconds):
        if ready := select.select([self.master_fd], [], [], max(0, seconds))[0]:
            self.output += os.read(self.master_fd, 1 << 16)
        return ready

    def drain_output(self, seconds):
        """Collect output for `seconds`."""
        deadline = time.monotonic() + seconds
        while self._read_output(deadline - time.monotonic()):
            pass

    def wait_for_text(self, *texts, timeout=170):
        """Wait until one of `texts` is output after the last key press, and return it."""
        deadline = time.monotonic() + timeout
        while True:
            for text in texts:
                if text.encode() in self.output[self._search_offset :]:
                    return text
            is_alive = self._read_output(0.1) or self.process.poll() is None
            assert is_alive and time.monotonic() < deadline, (texts, self.output[-2000:])

    def wait_for_exit(self, timeout=60):
        """Wait for the process to exit, and return its exit status."""
        deadline = time.monotonic() + timeout
        while self.process.poll() is None:
            assert time.monotonic() < deadline, "the process did not exit"
            self._read_output(0.02)
        self.drain_output(0)
        return self.process.returncode
