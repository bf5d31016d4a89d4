"""The task that plays some of a league's matches, many at once so that bots get batches."""

from collections import Counter, defaultdict, deque

from msgspec import Struct

from dealer.bots.errors import BotError, create_illegal_move_error
from dealer.bots.sources import HouseBot
from dealer.bots.transports.base import BotOptions, BotProtocol
from dealer.game.moves import IllegalMoveError
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.game.view import View, create_view
from dealer.storage.records import SeatResult
from dealer.storage.settings import TournamentSettings
from dealer.study.arena.programs import Contestant, drain_logs, get_running_bot
from dealer.tournament.match_scoring import collect_seat_results


class Pairing(Struct, frozen=True):
    """A match. `seats` has the index of each seat's bot, which may be a substitute."""

    number: int
    seats: tuple[int, ...]
    names: tuple[str, ...]


class LeagueTask(Struct, frozen=True):
    settings: TournamentSettings
    seed: str
    contestants: dict[int, Contestant]
    pairings: list[Pairing]
    concurrency: int
    attempt: int
    """Prefixes the matches' ids. It rises with each failure, after which matches are replayed."""


class LeagueTaskResult(Struct):
    """`results` lacks the matches that a failure interrupted."""

    pairings: list[Pairing]
    results: dict[int, tuple[SeatResult, ...]] = {}
    errors: dict[int, tuple[BotError, int]] = {}
    """By bot, its error and the number of the match."""
    output: dict[int, str] = {}


class _Match(Struct):
    pairing: Pairing
    table: Table
    id: str


def play_league_task(task: LeagueTask) -> LeagueTaskResult:
    return _MatchPlayer(task).play_matches()


class _MatchPlayer:
    def __init__(self, task: LeagueTask) -> None:
        self._task = task
        self._result = LeagueTaskResult(task.pairings)
        self._queue = deque(task.pairings)
        self._bots: dict[int, BotProtocol] = {}
        self._house_indexes: set[int] = set()
        self._matches: dict[str, _Match] = {}
        self._match_counts: Counter[int] = Counter()
        self._unsent_views: defaultdict[int, list[View]] = defaultdict(list)

    def play_matches(self) -> LeagueTaskResult:
        self._start_bots()
        while self._queue or self._matches:
            self._start_matches()
            batches, self._unsent_views = self._unsent_views, defaultdict(list)
            for index, views in batches.items():
                if index not in self._result.errors:
                    self._send_views(index, views)
            for index in batches:
                if index not in self._result.errors:
                    self._play_moves(index)
        self._result.output = drain_logs()
        return self._result

    def _start_bots(self) -> None:
        task = self._task
        for index in sorted({index for pairing in task.pairings for index in pairing.seats}):
            contestant = task.contestants[index]
            timeout = 0 if contestant.is_debugged else task.settings.timeout
            try:
                self._bots[index] = get_running_bot(contestant, BotOptions(task.seed, timeout))
            except BotError as error:
                self._add_failure(index, error)
            if isinstance(contestant.source, HouseBot):
                self._house_indexes.add(index)

    def _start_matches(self) -> None:
        task, settings = self._task, self._task.settings
        while self._queue and all(
            self._match_counts[index] < task.concurrency for index in self._queue[0].seats
        ):
            pairing = self._queue.popleft()
            shuffle = create_shuffle(task.seed, pairing.number)
            table = Table.create(settings.rules, settings.limits, shuffle, pairing.names)
            match = _Match(pairing, table, f"{task.attempt}-{pairing.number}")
            self._matches[match.id] = match
            self._match_counts.update(pairing.seats)
            self._advance_match(match)

    def _advance_match(self, match: _Match) -> None:
        """Play house bots' moves, until another bot must decide or the match is over."""
        table, seats = match.table, match.pairing.seats
        while seat := table.actor:
            index, view = seats[table.seats.index(seat)], create_view(table, seat, match=match.id)
            if index not in self._house_indexes:
                self._unsent_views[index].append(view)
                return
            table.play_move(seat, self._bots[index].decide(view))
        self._result.results[match.pairing.number] = collect_seat_results(table)
        self._end_match(match)

    def _end_match(self, match: _Match) -> None:
        del self._matches[match.id]
        self._match_counts.subtract(match.pairing.seats)
        for index in match.pairing.seats:
            self._bots[index].end_match(match.id)

    def _send_views(self, index: int, views: list[View]) -> None:
        try:
            self._bots[index].send_views([view for view in views if view.match in self._matches])
        except BotError as error:
            self._add_failure(index, error)

    def _play_moves(self, index: int) -> None:
        try:
            for view, move in self._bots[index].receive_moves():
                if (match := self._matches.get(view.match)) and match.table.actor:
                    try:
                        match.table.play_move(match.table.actor, move)
                    except IllegalMoveError as error:
                        raise create_illegal_move_error(move, error, view) from None
                    self._advance_match(match)
        except BotError as error:
            self._add_failure(index, error)

    def _add_failure(self, index: int, error: BotError) -> None:
        """Abandon the bot's matches. The scheduler has them played again without it."""
        number = next(p.number for p in self._task.pairings if index in p.seats)
        if error.view and (match := self._matches.get(error.view.match)):
            number = match.pairing.number
        self._result.errors[index] = error, number
        self._queue = deque(pairing for pairing in self._queue if index not in pairing.seats)
        for match in [match for match in self._matches.values() if index in match.pairing.seats]:
            self._end_match(match)
        if bot := self._bots.get(index):
            bot.close()
