"""Finding tournaments, and keeping the unfinished and the recently used ones in memory."""

import bisect
import threading
from collections import OrderedDict
from collections.abc import Callable

from dealer.errors import Refusal
from dealer.storage.journal import Journal
from dealer.storage.records import TournamentRecord
from dealer.tournament.formats import FORMATS
from dealer.tournament.match import Entrant, TournamentContext
from dealer.tournament.teams import TeamRegistry
from dealer.tournament.tournament import Tournament

MAX_CACHED_FINISHED = 16
MAX_CACHED_KEYS = 20_000


class TournamentCatalog:
    """Callers hold `lock`. `on_load` is called with each tournament that is read into memory."""

    def __init__(
        self,
        journal: Journal,
        lock: threading.RLock,
        teams: TeamRegistry,
        networked: bool,
        on_load: Callable[[Tournament], object],
    ) -> None:
        self._journal = journal
        self._lock = lock
        self._teams = teams
        self._networked = networked
        self._unfinished: list[Tournament] = []
        self._on_load = on_load
        self.active: dict[str, Tournament] = {}
        """By id. A finished tournament stays here until the monitor retires it."""
        self._finished: OrderedDict[str, Tournament] = OrderedDict()
        self._owner_ids: dict[str, str] = {}
        self._featured_cache: tuple[object, str | None] = None, None

    def list_unfinished(self) -> list[Tournament]:
        """Oldest first, without practice tables."""
        self._unfinished = [each for each in self._unfinished if each.record.state != "finished"]
        return self._unfinished[:]

    def get_current(self) -> Tournament:
        """The newest unfinished tournament, or else the newest. An older placeholder is skipped."""
        (newest,) = self._journal.list_tournaments(1)
        for tournament in reversed(self.list_unfinished()):
            if tournament.id == newest.id or not tournament.is_placeholder:
                return tournament
        return self.load(newest)

    def get_featured(self) -> Tournament:
        """The one that last started, or that the host last opened or chose; or else the current."""
        loaded = [each.record for each in (*self.active.values(), *self._finished.values())]
        version = {(record.id, record.featured_at) for record in loaded if not record.practice}
        if version != self._featured_cache[0]:
            record = self._journal.find_featured()
            self._featured_cache = version, record.id if record else None
        return self.find(self._featured_cache[1] or "current")

    def find(self, key: str) -> Tournament:
        """Find by id, number, `current` or `featured`. Raises the Refusal `unknown_tournament`."""
        if tournament := self.active.get(key) or self._finished.get(key):
            return tournament
        if (key := key.strip().lower()) == "current":
            return self.get_current()
        if key == "featured":
            return self.get_featured()
        if record := self._journal.find_tournament(key):
            return self.load(record)
        raise Refusal("unknown_tournament", "there is no such tournament: see /v1/tournaments")

    def find_owner(self, key: str) -> Tournament | None:
        """Find the tournament that has this token hash or game id."""
        id = self._find_owner_id(key)
        return self.find(id) if id else None

    def find_seated(self, token_hash: str) -> tuple[Tournament, Entrant] | None:
        """Find a present entrant of an unfinished tournament. Practice tables do not count."""
        tournament = self.active.get(self._find_owner_id(token_hash) or "")
        if tournament and not tournament.record.practice:
            entrant = tournament.roster.by_token_hash.get(token_hash)
            if entrant and entrant.record.withdrawn_from is None:
                return tournament, entrant
        return None

    def _find_owner_id(self, key: str) -> str | None:
        id = self._owner_ids.get(key)
        if id and (id in self.active or id in self._finished):
            return id
        if id := self._journal.find_owner_id(key):
            if len(self._owner_ids) >= MAX_CACHED_KEYS:
                self._owner_ids.clear()
            self._owner_ids[key] = id
        return id

    def load(self, record: TournamentRecord) -> Tournament:
        if record.id in self.active:
            return self.active[record.id]
        if record.id in self._finished:
            self._finished.move_to_end(record.id)
            return self._finished[record.id]
        has_clock = self._networked or not (record.hosted and record.networked)
        context = TournamentContext(record, has_clock)
        tournament = FORMATS[record.settings.format](
            context, self._journal, self._lock, self._teams
        )
        self.active[record.id] = tournament
        if record.state == "finished":
            self.retire(tournament)
        elif not record.practice:
            bisect.insort(self._unfinished, tournament, key=lambda each: each.number)
        self._on_load(tournament)
        return tournament

    def retire(self, tournament: Tournament) -> None:
        """Move a finished tournament to the cache, and evict the least recently used."""
        self._finished[tournament.id] = self.active.pop(tournament.id)
        if len(self._finished) > MAX_CACHED_FINISHED:
            self._finished.popitem(last=False)

    def unload(self, tournament: Tournament) -> None:
        tournament.cancel_polls()
        for match in tournament.matches.values():
            match.detach()
        self._unfinished = [each for each in self._unfinished if each is not tournament]
        self.forget(tournament.id)

    def forget(self, id: str) -> None:
        """Drop a finished or unloaded tournament from memory."""
        self.active.pop(id, None)
        self._finished.pop(id, None)
