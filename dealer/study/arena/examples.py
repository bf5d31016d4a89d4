"""The costliest instance of each mistake, with what is needed to replay it."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from dealer.game.cards import Card
from dealer.odds.scorecard import Mark, MistakeGroup
from dealer.study.arena.games import Game

type MistakeKey = tuple[str, str, str, bool]


class MistakeExample(Struct, frozen=True, rename="camel"):
    """A decision in `round` of the game with this `seed` and this many `rounds`."""

    cards: tuple[Card, ...]
    up: Card
    given_up: float
    round: int
    seed: str
    rounds: int


type Examples = dict[MistakeKey, MistakeExample]


def get_mistake_key(mistake: Mark | MistakeGroup) -> MistakeKey:
    return mistake.situation, mistake.action, mistake.best, mistake.uncovered


def collect_examples(game: Game, marks: Iterable[Mark]) -> Examples:
    mistakes = sorted((mark for mark in marks if mark.given_up), key=lambda mark: mark.given_up)
    return {
        get_mistake_key(mark): MistakeExample(
            mark.cards, mark.up, mark.given_up, mark.round, game.seed, game.settings.rounds
        )
        for mark in mistakes
    }


class ExampleCollector:
    def __init__(self) -> None:
        self.examples_by_name: dict[str, Examples] = {}

    def add_examples(self, name: str, examples: Mapping[MistakeKey, MistakeExample]) -> None:
        """Keep the costliest of each. Ties do not depend on the order of arrival."""
        kept = self.examples_by_name.setdefault(name, {})
        for key, example in examples.items():
            kept[key] = max(
                kept.get(key, example), example, key=lambda e: (e.given_up, e.seed, e.round)
            )
