"""A bot's source files, bundled for a cluster whose workers may not share this machine's disk."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from modulefinder import ModuleFinder
from pathlib import Path

from msgspec.structs import replace

from dealer.bots.processes import create_temporary_directory
from dealer.bots.sources import CompiledBot, FileBot

type Bundle = dict[str, bytes]
"""File contents, by path relative to the bot's directory."""


def create_bundle(bot: FileBot | CompiledBot) -> Bundle:
    """Bundle the bot's file and the local modules that it imports, without executing it."""
    directory = bot.path.parent
    if isinstance(bot, CompiledBot):
        siblings = directory.glob("*.java") if bot.path.suffix == ".java" else ()
        return {path.name: path.read_bytes() for path in (bot.path, *siblings)}
    finder = ModuleFinder([str(directory)], excludes=["dealer"])
    with suppress(SyntaxError, AttributeError):  # Loading the bot will show what is wrong.
        finder.run_script(str(bot.path))
    module_files = (getattr(module, "__file__", None) for module in finder.modules.values())
    paths = [bot.path, *(Path(file) for file in module_files if file and file.endswith(".py"))]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


@contextmanager
def extract_bundle[T: FileBot | CompiledBot](bot: T, bundle: Bundle | None) -> Iterator[T]:
    """Yield `bot` if its path has the bundle's files, and otherwise a temporary copy."""
    if bundle is None or _matches_local_files(bot.path.parent, bundle):
        yield bot
        return
    with create_temporary_directory("dealer-bot-") as directory:
        for relative_path, content in bundle.items():
            (directory / relative_path).parent.mkdir(parents=True, exist_ok=True)
            (directory / relative_path).write_bytes(content)
        yield replace(bot, path=directory / bot.path.name)


def _matches_local_files(directory: Path, bundle: Bundle) -> bool:
    try:
        return all((directory / name).read_bytes() == content for name, content in bundle.items())
    except OSError:
        return False
