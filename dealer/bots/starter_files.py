"""The starter bots that `dealer init` writes."""

import os
from importlib.resources import files
from pathlib import Path

from dealer.bots.house import HOUSE_BOT_NAMES
from dealer.errors import DealerError

STARTERS = {
    "python": "bot.py",
    "node": "bot.mjs",
    "shell": "bot.sh",
    "java": "Bot.java",
    "go": "bot.go",
}


def find_starter_files() -> list[str]:
    """Return the starters' default file names that exist in the working directory.

    Raises:
        DealerError: There are none.
    """
    if names := [name for name in STARTERS.values() if Path(name).is_file()]:
        return names
    raise DealerError(
        "there is no bot.py here: write one with `dealer init`, "
        f"or name a file or a house bot ({', '.join(HOUSE_BOT_NAMES)})"
    )


def write_starter(language: str, path: Path) -> None:
    """Write the starter for `language` to a new file.

    Raises:
        DealerError: `path` exists or cannot be written.
    """
    starter = files("dealer.bots") / "starters" / STARTERS[language]
    try:
        with path.open("xb") as file:
            file.write(starter.read_bytes().replace(starter.name.encode(), os.fsencode(path.name)))
    except FileExistsError:
        alternative = path.with_stem(f"{path.stem}2")
        raise DealerError(
            f"{path} already exists: name another file, as in `dealer init {alternative}`"
        ) from None
    except OSError as error:
        raise DealerError(f"cannot write {path}: {error.strerror}") from None
