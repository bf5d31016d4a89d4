"""Compilation state that can be read and set without importing Numba."""

is_spinner_enabled = True
"""Whether compiling may show a spinner on standard error."""
saved = False
"""Whether this process has compiled code that the next one will find in the cache."""


def silence() -> None:
    """Disable the compilation spinner, for programs that control the terminal or have none."""
    global is_spinner_enabled
    is_spinner_enabled = False
