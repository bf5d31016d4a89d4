"""Loads a Python bot, isolated from earlier loads in the same process."""

import importlib
import os
import random
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Self

from dealer.bots.api import Bot
from dealer.bots.errors import BotError, BreakpointError, create_crash_error
from dealer.bots.house import house_bot
from dealer.bots.sources import FileBot, HouseBot, compile_bot
from dealer.execution.environment import HOST_TOKEN_VARIABLE

BOT_MODULE_NAME = "__bot__"


@dataclass
class BotInstance:
    """One load of a bot's file, with its own globals, local modules and random numbers."""

    decide: Bot
    modules: dict[str, ModuleType]
    is_seeded: bool
    restore_random_state: Callable[[], None] | None = None


class FileLoader:
    """Loads instances of a bot's file, of which one at a time is active. A context manager.

    Modules in the bot's directory belong to an instance. Installed libraries are loaded once.
    """

    def __init__(self, bot: FileBot) -> None:
        self._bot = bot
        self._active: BotInstance | None = None
        self._active_modules: dict[str, ModuleType] = {}
        self._shared_names = set(sys.modules)
        self._mentions_random = "random" in bot.source
        self._mentions_numpy = "numpy" in bot.source
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._cleanup.enter_context(hide_host_token())
        self._cleanup.enter_context(_import_from(self._bot.path.parent))
        self._cleanup.enter_context(_alias_main_module())
        self._cleanup.callback(self._suspend_active)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def load_instance(self, seed: str | None) -> BotInstance:
        """Execute the file, and make the new instance the active one.

        Args:
            seed: Seeds `random` and `numpy.random`, unless it is None.

        Raises:
            BotError: The file raises an exception, or defines no `decide`.
        """
        self._suspend_active()
        if seed is not None:
            _seed_random_generators(self._bot, seed)
        module = sys.modules[BOT_MODULE_NAME] = ModuleType(BOT_MODULE_NAME)
        module.__file__ = str(self._bot.path)
        self._active_modules = {BOT_MODULE_NAME: module}
        code = compile_bot(self._bot)
        try:
            exec(code, vars(module))
        except (Exception, SystemExit) as error:
            raise create_crash_error(error, None) from None
        if not callable(decide := getattr(module, "decide", None)):
            raise BotError("has no function decide(view): add one")
        self._active = BotInstance(decide, self._active_modules, seed is not None)
        return self._active

    def activate(self, instance: BotInstance) -> None:
        if instance is self._active:
            return
        self._suspend_active()
        self._active, self._active_modules = instance, instance.modules
        sys.modules.update(instance.modules)
        if instance.restore_random_state:
            instance.restore_random_state()

    def _suspend_active(self) -> None:
        modules = self._active_modules
        if len(sys.modules) != len(self._shared_names) + len(modules):
            self._classify_new_modules()
        for name in modules:
            sys.modules.pop(name, None)
        has_helpers = len(modules) > 1
        if self._active and self._active.is_seeded and (has_helpers or self._mentions_random):
            include_numpy = has_helpers or self._mentions_numpy
            self._active.restore_random_state = _save_random_state(include_numpy)
        self._active, self._active_modules = None, {}

    def _classify_new_modules(self) -> None:
        modules, directory = self._active_modules, self._bot.path.parent
        for name in sorted(sys.modules.keys() - self._shared_names - modules.keys()):
            package = name.partition(".")[0]
            if package in modules or (name == package and _is_local_module(name, directory)):
                modules[name] = sys.modules[name]
        self._shared_names = sys.modules.keys() - modules.keys()


@contextmanager
def load_bot(bot: HouseBot | FileBot, seed: str | None = None) -> Iterator[Bot]:
    """Yield the `decide` of a house bot, or of a new instance of a file.

    Raises:
        BotError: The file raises an exception, or defines no `decide`.
    """
    if isinstance(bot, HouseBot):
        yield house_bot(bot.argument)
        return
    with FileLoader(bot) as loader:
        yield loader.load_instance(seed).decide


def refuse_breakpoints() -> None:
    """Make `breakpoint()` fail with advice, in a process whose input is not the user's."""

    def raise_error(*_args: object, **_kwargs: object) -> None:
        if os.environ.get("PYTHONBREAKPOINT") != "0":
            raise BreakpointError("called breakpoint(), which needs `dealer arena --debug`")

    sys.breakpointhook = raise_error


def imports_solver(bot: FileBot) -> bool:
    """Return whether a loaded bot, or a module in its directory, imports from `dealer.odds`."""
    origins = (
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        for name, module in list(sys.modules.items())
        if name == BOT_MODULE_NAME
        or (name.partition(".")[0] != "dealer" and _is_local_module(name, bot.path.parent))
        for value in list(vars(module).values())
    )
    return "dealer.odds" in bot.source or any(str(o).startswith("dealer.odds") for o in origins)


@contextmanager
def hide_host_token() -> Iterator[None]:
    """Remove the host token from the environment that a bot and its subprocesses see."""
    token = os.environ.pop(HOST_TOKEN_VARIABLE, None)
    try:
        yield
    finally:
        if token is not None:
            os.environ[HOST_TOKEN_VARIABLE] = token


def _seed_random_generators(bot: FileBot, seed: str) -> None:
    random.seed(seed)
    if "numpy" in sys.modules or "numpy" in bot.source:
        importlib.import_module("numpy.random").seed(zlib.crc32(seed.encode()))


def _save_random_state(include_numpy: bool) -> Callable[[], None]:
    """Return a function that puts the global generators back in their present state."""
    generators = [(random.setstate, random.getstate())]
    if include_numpy and (numpy_random := sys.modules.get("numpy.random")):
        generators.append((numpy_random.set_state, numpy_random.get_state()))

    def restore_state() -> None:
        for set_state, state in generators:
            set_state(state)

    return restore_state


@contextmanager
def _import_from(directory: Path) -> Iterator[None]:
    """Put `directory` on `sys.path`. On exit, restore that and the working directory."""
    path, working_directory = sys.path[:], Path.cwd()
    sys.path.insert(0, str(directory))
    try:
        yield
    finally:
        sys.path[:] = path
        with suppress(OSError):
            os.chdir(working_directory)


@contextmanager
def _alias_main_module() -> Iterator[None]:
    """Let `pickle` find the classes of a bot that saved them while it ran as `__main__`."""

    def get_bot_attribute(name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(sys.modules.get(BOT_MODULE_NAME), name)

    namespace = vars(sys.modules["__main__"])
    namespace.setdefault("__getattr__", get_bot_attribute)
    try:
        yield
    finally:
        if namespace.get("__getattr__") is get_bot_attribute:
            del namespace["__getattr__"]


def _is_local_module(name: str, directory: Path) -> bool:
    """Return whether the module `name` is Python source in `directory`, and not a library."""
    spec = getattr(sys.modules[name], "__spec__", None)
    if spec is None:
        return False
    locations = spec.submodule_search_locations or [spec.origin or ""]
    return any(
        (path := Path(location)).is_relative_to(directory)
        and path.suffix in ("", ".py")
        and "site-packages" not in path.relative_to(directory).parts
        and name not in sys.stdlib_module_names
        for location in locations
    )
