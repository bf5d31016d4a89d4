"""dealer advise: the best move for a hand."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import click

from dealer.cli.options import json_option, print_json, rules_option
from dealer.game.cards import parse_value
from dealer.game.moves import Action
from dealer.game.rules import Rules
from dealer.odds import shoe_without
from dealer.odds.advice import Advice, advise

FLAGS_BY_MOVE: dict[Action, str] = {"double": "-D", "surrender": "-X"}


@contextmanager
def _suspend_garbage_collection() -> Iterator[None]:
    """Collecting Numba's objects, as they load and at exit, takes a quarter of the run time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@click.command("advise", short_help="Give the best move for a hand.")
@click.argument("up")
@click.argument("cards", nargs=-1, required=True, metavar="CARD CARD...")
@click.option("-D", "--double", is_flag=True, help="Allow doubling, on two cards.")
@click.option("-X", "--surrender", is_flag=True, help="Allow surrender, on two cards.")
@rules_option("vegas-h17")
@click.option("--seen", metavar="CARDS", multiple=True, help="Other cards dealt, such as 5,5,K.")
@click.option("--explain", is_flag=True, help="Add each move's value and the reason.")
@json_option
def command(
    up: str,
    cards: tuple[str, ...],
    double: bool,
    surrender: bool,
    rules: Rules,
    seen: tuple[str, ...],
    explain: bool,
    as_json: bool,
) -> None:
    """Give the best move for a hand against the dealer's UP card.

    Cards are A, 2-10, T, J, Q and K, in either case.
    """
    up_value, hand = parse_value(up), [parse_value(card) for card in cards]
    seen_values = [parse_value(card) for card in " ".join(seen).replace(",", " ").split()]
    legal: list[Action] = ["hit", "stand", "split"]
    if double:
        legal.append("double")
    if surrender:
        legal.append("surrender")
    unseen = shoe_without(rules, [up_value, *hand, *seen_values])
    with _suspend_garbage_collection():
        advice = advise(rules, hand, up_value, unseen, legal=legal)
        unrestricted = advise(rules, hand, up_value, unseen) if explain else advice
    if as_json:
        print_json(advice)
        return
    click.echo(advice.best.capitalize())
    if explain:
        for move, value in advice.values.items():
            click.echo(f"  {move.capitalize():<10} {value:+.4f}")
        click.echo(advice.reason)
        _print_better_moves(advice, unrestricted)
        if advice.insurance is not None:
            recommendation = "take" if advice.insurance > 0 else "decline"
            click.echo(f"Insurance is worth {advice.insurance:+.4f}: {recommendation} it.")


def _print_better_moves(advice: Advice, unrestricted: Advice) -> None:
    """Name each flag that would allow a move with a higher value than the advised one."""
    for move, value in unrestricted.values.items():
        if move not in advice.values and value > advice.values[advice.best]:
            flag = FLAGS_BY_MOVE[move]
            click.echo(f"{flag} would allow a better move: {move}, worth {value:+.4f}.")
