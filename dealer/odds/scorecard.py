"""Grades, and a player's running record of them. Amounts are in chips unless they say otherwise."""

from msgspec import Struct, field, structs

from dealer.game.cards import Card
from dealer.game.moves import Action
from dealer.odds.batches import BatchedSum

MAX_COSTLIEST_MARKS = 10
"""How many mistakes a scorecard keeps."""


class Mark(Struct, frozen=True, gc=False, rename="camel"):
    """One decision, graded."""

    round: int
    step: int
    """Its index in the round's steps."""
    situation: str
    """Such as `hard 16 v 10`, `pair 8 v A` or `insurance`."""
    cards: tuple[Card, ...]
    up: Card
    action: Action
    best: Action
    values: dict[Action, float]
    """Each move's, in initial wagers, as if the player could cover it."""
    given_up: float
    forced: bool
    """The table made the move for the player."""
    uncovered: bool
    """The player lacked the chips for the best move."""
    table: int | None = None
    """The table of its round, in a tournament."""


class Grade(Struct, frozen=True, gc=False, rename="camel"):
    """One player's round."""

    name: str
    round: int
    shoe: int
    wager: int
    edge: float
    """Before the deal, for each chip wagered."""
    seen: float
    """What seeing the cards of other hands added to best play. 0 for one hand played alone."""
    given_up: float
    skill: float
    """wager * edge + seen - given_up."""
    luck: float
    marks: tuple[Mark, ...]
    ungraded: int
    """Decisions that have no mark, because the shoe was about to run out."""


class MistakeGroup(Struct, frozen=True, gc=False, rename="camel"):
    """One mistake, and how often it was made."""

    situation: str
    action: Action
    best: Action
    count: int
    given_up: float
    uncovered: bool = False
    """The player lacked the chips for the best move."""


class Scorecard(Struct):
    """Its size does not grow with the number of rounds. Forced moves cost, but are no decisions."""

    skills: BatchedSum = field(default_factory=BatchedSum)
    losses: BatchedSum = field(default_factory=BatchedSum)
    luck: float = 0.0
    wagered: int = 0
    decisions: int = 0
    best_moves: int = 0
    ungraded: int = 0
    costliest: list[Mark] = []
    """Worst first."""
    mistakes: dict[str, MistakeGroup] = {}

    def add(self, grade: Grade, table: int = 0) -> None:
        """Add a round. Rounds of different values of `table` may interleave."""
        self.skills.add(grade.skill, batch=grade.shoe, table=table)
        self.losses.add(grade.given_up, batch=self.losses.rounds)
        self.luck += grade.luck
        self.wagered += grade.wager
        self.ungraded += grade.ungraded
        for mark in grade.marks:
            if not mark.forced:
                self.decisions += 1
                self.best_moves += not mark.given_up
            if mark.given_up:
                self._update_costliest([mark])
                moves = mark.situation, mark.action, mark.best
                self._add_mistake_group(MistakeGroup(*moves, 1, mark.given_up, mark.uncovered))

    def merge(self, other: Scorecard) -> None:
        """Add a scorecard of other rounds to this one."""
        self.skills.merge(other.skills)
        self.losses.merge(other.losses)
        self.luck += other.luck
        self.wagered += other.wagered
        self.decisions += other.decisions
        self.best_moves += other.best_moves
        self.ungraded += other.ungraded
        self._update_costliest(other.costliest)
        for group in other.mistakes.values():
            self._add_mistake_group(group)

    def _update_costliest(self, marks: list[Mark]) -> None:
        self.costliest = sorted(self.costliest + marks, key=lambda mark: -mark.given_up)[
            :MAX_COSTLIEST_MARKS
        ]

    def _add_mistake_group(self, group: MistakeGroup) -> None:
        key = f"{group.situation}: {group.action} for {group.best}"
        key += " (uncovered)" if group.uncovered else ""
        if existing := self.mistakes.get(key):
            count, given_up = existing.count + group.count, existing.given_up + group.given_up
            group = structs.replace(group, count=count, given_up=given_up)
        self.mistakes[key] = group

    @property
    def rounds(self) -> int:
        return self.skills.rounds

    @property
    def skill(self) -> float:
        return self.skills.total

    @property
    def skill_margin(self) -> float | None:
        """The 95% interval is skill, give or take this."""
        return self.skills.margin

    @property
    def best_share(self) -> float | None:
        return self.best_moves / self.decisions if self.decisions else None

    @property
    def given_up(self) -> float:
        return self.losses.total

    @property
    def given_up_per_100(self) -> float | None:
        return 100 * self.given_up / self.rounds if self.rounds else None

    @property
    def given_up_per_100_margin(self) -> float | None:
        margin = self.losses.margin
        return None if margin is None else 100 * margin / self.rounds

    @property
    def mistake_groups(self) -> list[MistakeGroup]:
        """Mistakes grouped by situation, the costliest in all first."""
        return sorted(self.mistakes.values(), key=lambda group: -group.given_up)
