"""Resolves a `BOT` command-line argument to a house bot, a file or a command."""

import difflib
import os
import shlex
import shutil
from functools import lru_cache
from pathlib import Path
from types import CodeType

from msgspec import Struct

from dealer.bots.errors import BotError
from dealer.bots.house import HOUSE_BOT_NAMES, HouseBotName
from dealer.errors import DealerError
from dealer.files import read_text, resolve_builtin

INTERPRETERS = {".mjs": "node", ".cjs": "node", ".js": "node", ".sh": "bash"}
COMPILERS = {".java": "javac", ".go": "go"}
STDIO_PREFIX = "stdio:"


class HouseBot(Struct, frozen=True):
    argument: HouseBotName

    @property
    def name(self) -> str:
        return self.argument


class FileBot(Struct, frozen=True):
    """`source` is read once, so an edit does not change a run that is under way."""

    argument: str
    path: Path
    source: str

    @property
    def name(self) -> str:
        return Path(self.argument).stem


class CompiledBot(Struct, frozen=True):
    """A Java or Go file, whose program speaks stdio."""

    argument: str
    path: Path

    @property
    def name(self) -> str:
        return Path(self.argument).stem


class _Command(Struct, frozen=True):
    argument: str
    argv: tuple[str, ...]

    @property
    def name(self) -> str:
        scripts = [word for word in self.argv[1:] if os.path.isfile(word)]  # noqa: PTH113
        return Path([*scripts, self.argv[0]][0]).stem


class CommandBot(_Command, frozen=True):
    """A program that plays over HTTP by itself, at the address in DEALER_URL."""


class StdioCommand(_Command, frozen=True):
    """A program that reads views from standard input, and writes moves to standard output."""


type BotSource = HouseBot | FileBot | CompiledBot | CommandBot | StdioCommand


def resolve_bot(argument: str) -> BotSource:
    """Return the bot that `argument` names, without running it.

    Raises:
        DealerError: `argument` names no bot.
        BotError: It names a Python file that cannot be a bot.
    """
    if argument.startswith(STDIO_PREFIX):
        return _resolve_stdio_command(argument)
    if house_name := resolve_builtin(argument, HOUSE_BOT_NAMES):
        return HouseBot(house_name)
    if os.path.isfile(argument):  # noqa: PTH113  (A command may be too long for a path.)
        is_python = argument.lower().endswith(".py")
        return _resolve_python_file(argument) if is_python else _resolve_file(argument)
    argv = _split_command(argument)
    if argv and (program := shutil.which(argv[0])):
        if len(argv) > 1:
            return CommandBot(argument, tuple(argv))
        # A typing error must not run whatever program has that name.
        raise DealerError(
            f'{argument} is a program: put it in quotes with its arguments, or give "{program}"'
        )
    suggestions = difflib.get_close_matches(
        argument, [*HOUSE_BOT_NAMES, *map(str, Path().glob("*.*"))], n=1
    )
    hint = (
        f"did you mean {suggestions[0]}?"
        if suggestions
        else "`dealer init` writes a bot to start from"
    )
    names = ", ".join(HOUSE_BOT_NAMES)
    raise DealerError(f"{argument!r} is not a file, a command or a house bot ({names}): {hint}")


def _split_command(command: str) -> list[str]:
    try:
        return shlex.split(command, posix=os.name == "posix")
    except ValueError as error:
        raise DealerError(f"cannot read the command {command!r}: {error}") from None


def _resolve_stdio_command(argument: str) -> StdioCommand | CompiledBot:
    command = argument.removeprefix(STDIO_PREFIX).strip()
    if os.path.isfile(command) and not command.lower().endswith(".py"):  # noqa: PTH113
        source = _resolve_file(command)
        return source if isinstance(source, CompiledBot) else StdioCommand(argument, source.argv)
    argv = _split_command(command)
    if not (argv and shutil.which(argv[0])):
        raise DealerError(
            f'{argument!r} names no program: give a whole command, as in "stdio:python bot.py"'
        )
    return StdioCommand(argument, tuple(argv))


def _resolve_python_file(argument: str) -> FileBot:
    try:
        bot = FileBot(argument, Path(argument).resolve(), read_text(Path(argument)))
    except DealerError as error:
        raise BotError(f"cannot be loaded: {error}") from None
    _check_defines_decide(bot)
    return bot


def _resolve_file(argument: str) -> CompiledBot | CommandBot:
    path = Path(argument).resolve()
    suffix = Path(argument).suffix.lower()
    if suffix in COMPILERS:
        return CompiledBot(argument, path)
    if interpreter := INTERPRETERS.get(suffix):
        if not shutil.which(interpreter):
            raise DealerError(
                f"{argument} needs `{interpreter}`: install it, and put it on your PATH"
            )
        return CommandBot(argument, (interpreter, str(path)))
    if os.access(path, os.X_OK):
        return CommandBot(argument, (str(path),))
    raise DealerError(
        f'cannot tell how to run {argument}: give its command, as in "ruby {argument}"'
    )


def _check_defines_decide(bot: FileBot) -> None:
    """Check without executing the file, since a standalone script would start playing."""
    if "decide" not in compile_bot(bot).co_names and "import *" not in bot.source:
        raise BotError(
            "has no function decide(view): add one, or if it plays over HTTP "
            f'by itself, give it as a command, in quotes: "python {shlex.quote(bot.argument)}"'
        )


@lru_cache(maxsize=64)
def compile_bot(bot: FileBot) -> CodeType:
    """Return the code of the bot's file, or raise `BotError` for a syntax error."""
    try:
        return compile(bot.source, bot.path, "exec", dont_inherit=True)
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        raise BotError(f"has a syntax error: {bot.path.name}{line}: {error.msg}") from None
