"""What is imported and compiled, and when."""

import io
import subprocess
import sys

import pytest
from numba.core import event

from dealer.odds import compilation, kernel, progress, silence
from harness.command import create_environment


def run_python(code, **env):
    process = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=create_environment(**env)
    )
    assert process.stderr == ""
    return process.stdout.strip()


def test_neither_numba_nor_numpy_is_imported_until_something_is_solved():
    code = """
import sys
import dealer.cli.advise, dealer.cli.chart, dealer.odds.grading
print({"numba", "numpy"} & set(sys.modules))
"""
    assert run_python(code) == "set()"


def test_code_without_a_cache_directory_still_compiles():
    namespace = {}
    exec("def double_number(number): return 2 * number", namespace)
    assert compilation.compile_entry_point(namespace["double_number"])(4) == 8


class FakeTerminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "is_silenced", "expects_spinner"),
    [(FakeTerminal, False, True), (FakeTerminal, True, False), (io.StringIO, False, False)],
)
def test_compiling_shows_on_a_terminal_unless_silenced(
    monkeypatch, stream, is_silenced, expects_spinner
):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress, "is_spinner_enabled", True)
    if is_silenced:
        silence()
    monkeypatch.setattr(progress, "saved", False)
    with event.trigger_event("numba:compile", data={"dispatcher": kernel.compute_edge}):
        pass
    assert ("Compiling the solver" in sys.stderr.getvalue()) == expects_spinner
