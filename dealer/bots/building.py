"""Compiles a Java or Go bot into a program that speaks stdio."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from dealer.bots.errors import BotError
from dealer.bots.processes import run_child_process
from dealer.bots.sources import COMPILERS, CompiledBot, StdioCommand

BUILD_TIMEOUT = 180
MAX_LOG_BYTES = 4096
JVM_OPTIONS = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")
"""Few threads and a quick start, since many bots share the machine."""
_MAIN_METHOD_CONSTANT = b"\x01\x00\x04main"


def build_bot(
    bot: CompiledBot,
    output_directory: Path,
    wrap: Callable[[Sequence[str]], Sequence[str]] = tuple,
) -> StdioCommand:
    """Compile `bot` into `output_directory`, and return the command that runs it.

    Args:
        wrap: Returns the command line that runs the compiler's, such as a sandbox's.

    Raises:
        BotError: The compiler is missing, reports an error, or exceeds `BUILD_TIMEOUT`.
    """
    suffix = bot.path.suffix.lower()
    if not (compiler := shutil.which(COMPILERS[suffix])):
        raise BotError(f"needs `{COMPILERS[suffix]}`: install it, and put it on your PATH")
    compiler_path, source, output = Path(compiler).resolve(), str(bot.path), str(output_directory)
    if suffix == ".go":
        program = str(output_directory / ("bot.exe" if sys.platform == "win32" else "bot"))
        _run_compiler(wrap([str(compiler_path), "build", "-o", program, source]), bot)
        return StdioCommand(bot.argument, (program,))
    options = [*(f"-J{option}" for option in JVM_OPTIONS), "-proc:none", "-encoding", "UTF-8"]
    options.append("-XDstringConcat=inline")  # The default form slows the program's start.
    options += ["-sourcepath", str(bot.path.parent), "-cp", output, "-d", output]
    _run_compiler(wrap([str(compiler_path), *options, source]), bot)
    java = str(compiler_path.with_stem("java"))
    main_class = _find_main_class(output_directory, bot.path.stem)
    return StdioCommand(bot.argument, (java, *JVM_OPTIONS, "-cp", output, main_class))


def _run_compiler(argv: Sequence[str], bot: CompiledBot) -> None:
    with (
        tempfile.TemporaryFile() as log,
        run_child_process(argv, {}, log, bot.path.parent) as process,
    ):
        try:
            status = process.wait(BUILD_TIMEOUT)
        except subprocess.TimeoutExpired:
            raise BotError(f"failed to build within {BUILD_TIMEOUT} s") from None
        if status:
            log.seek(0)
            lines = log.read(MAX_LOG_BYTES).decode(errors="replace").splitlines()
            raise BotError("failed to build", lines)


def _find_main_class(directory: Path, stem: str) -> str:
    """Return the class that has a method `main`. One that is named as the file comes first."""
    for path in sorted(directory.rglob("*.class"), key=lambda path: (path.stem != stem, path)):
        if _MAIN_METHOD_CONSTANT in path.read_bytes():
            return ".".join(path.relative_to(directory).with_suffix("").parts)
    raise BotError("has no class with a method main: add one")
