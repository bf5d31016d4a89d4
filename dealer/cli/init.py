"""`dealer init`: a bot to start from."""

import shlex
from pathlib import Path

import click

from dealer.bots.starter_files import STARTERS, write_starter
from dealer.cli.conflicts import refuse_unused
from dealer.errors import DealerError
from dealer.files import match_choice

LANGUAGES = {Path(name).suffix: language for language, name in STARTERS.items()}


@click.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option(
    "--language",
    type=click.Choice(list(STARTERS), case_sensitive=False),
    show_default="python, or that of FILE",
    help="The starter's language. Only Python needs this package, and none needs another.",
)
def command(file: Path | None, language: str | None) -> None:
    """Write a bot to start from. No file is ever overwritten.

    FILE is bot.py, bot.mjs, bot.sh, Bot.java or bot.go, unless you name one.
    """
    if named_language := match_choice(file, STARTERS):
        if language != named_language:
            refuse_unused(["language"], f"after {file}, which is a language too: give only one")
        file, language = None, named_language
    language = language or _infer_language(file)
    default_path = Path(STARTERS[language])
    file = file or default_path
    if file.is_dir():
        file /= default_path
    elif not file.suffix:
        file = file.with_suffix(default_path.suffix)
    if file.suffix != default_path.suffix:
        raise DealerError(f"a {language} starter needs a name that ends in {default_path.suffix}")
    write_starter(language, file)
    name = shlex.quote(str(file))
    steps = {
        f"dealer arena {name} basic": "see how good it is, and where it goes wrong",
        f"dealer arena {name} chaser --format league": "see how many matches it wins",
        "dealer serve": "start a server, in another terminal",
        f"dealer bot {name} --practice": "play there, at a table of your own",
        f"dealer bot {name} --url URL": "join a tournament",
    }
    click.echo(f"Wrote {file}. Its `decide` is yours to improve. Next:\n")
    for step, purpose in steps.items():
        click.echo(f"  {step:<{max(map(len, steps))}}  # {purpose}")


def _infer_language(file: Path | None) -> str:
    if file is None or file.is_dir():
        return "python"
    if file.suffix not in LANGUAGES:
        raise DealerError(
            f"{file} is neither a language with a starter ({', '.join(STARTERS)}) "
            f"nor a file name with a starter's suffix ({', '.join(LANGUAGES)})"
        )
    return LANGUAGES[file.suffix]
