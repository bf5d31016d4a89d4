"""Numba decorators with a disk cache, and a spinner for the first compilation."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numba
from numba.core import event

from dealer.odds import progress
from dealer.odds.caching import enable_cache

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}


def compile_cached[F: Callable[..., Any]](function: F, **options: Any) -> F:
    """Compile `function` lazily with `numba.njit(**options)`, caching it on disk if possible."""
    dispatcher = numba.njit(**options)(function)
    enable_cache(dispatcher, function)
    return cast(F, dispatcher)


def compile_entry_point[F: Callable[..., Any]](function: F) -> F:
    """Decorate a solver function that Python calls."""
    return compile_cached(function, **_OPTIONS)


def compile_internal[F: Callable[..., Any]](function: F) -> F:
    """Decorate a function that only compiled code calls. It is cached with its caller."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return cast(F, numba.njit(**options)(function))


def compile_unfused_entry_point[F: Callable[..., Any]](function: F) -> F:
    """As `compile_entry_point`, without fused multiply-adds. See `compile_unfused`."""
    return compile_cached(function, **_OPTIONS | {"fastmath": False})


def compile_unfused[F: Callable[..., Any]](function: F) -> F:
    """As `compile_internal`, for single-precision code.

    Only some processors fuse a multiply and an add. At that precision the difference in rounding
    would make a grade depend on the machine.
    """
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "fastmath": False}
    return cast(F, numba.njit(**options)(function))


def bind_arguments[R](function: Callable[..., R], *leading: Any) -> Callable[..., R]:
    """As `functools.partial`, for an entry point whose other arguments always have the same types.

    Numba otherwise infers the type of each table in each call, which takes longer than pricing
    most hands. The first call selects the compiled code, and later calls check no types.
    """
    compiled: Callable[..., R] | None = None

    def call(*arguments: Any) -> R:
        nonlocal compiled
        if compiled is None:
            signature = tuple(map(numba.typeof, (*leading, *arguments)))
            compiled = partial(cast(Any, function).compile(signature), *leading)
        return compiled(*arguments)

    return call


class _SpinnerListener(event.Listener):
    """Shows a spinner while the solver compiles. Loading from the cache raises no such event."""

    depth = 0
    status = None

    def on_start(self, event: Any) -> None:
        self.depth += 1
        is_solver = str(event.data["dispatcher"].py_func.__module__).startswith("dealer.odds.")
        if (
            self.depth == 1
            and is_solver
            and progress.is_spinner_enabled
            and sys.stderr
            and sys.stderr.isatty()
        ):
            from rich.console import Console

            self.status = Console(stderr=True).status("Compiling the solver, this once")
            self.status.start()

    def on_end(self, event: Any) -> None:
        self.depth -= 1
        if self.status and not self.depth:
            self.status.stop()
            self.status = None


event.register("numba:compile", _SpinnerListener())  # type: ignore[no-untyped-call]
