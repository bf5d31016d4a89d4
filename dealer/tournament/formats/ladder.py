"""The `ladder` format: practice among whoever is connected, until it is ended."""

import random
from itertools import batched

from dealer.errors import Refusal
from dealer.storage import statements
from dealer.tournament.formats.multi_match import MultiMatchTournament
from dealer.tournament.match import Entrant, Match

MATCHMAKING_INTERVAL = 0.5
MAX_MATCHES_PER_INTERVAL = 4
SAMPLE_STRIDE = 10
"""Every tenth match is graded."""


class LadderTournament(MultiMatchTournament):
    needs_entrants_to_start = False

    def _restore_schedule(self, started_numbers: list[int]) -> None:
        self._last_number = max(started_numbers, default=0)
        self._next_matchmaking_at = 0.0
        self._last_started_at: dict[int, float] = {}

    def check_open(self) -> None:
        """A ladder also takes entrants while it runs."""
        if self.record.state == "finished":
            raise Refusal("finished", "the ladder is over: wait for the host to open another")

    def list_match_numbers(self, entrant: Entrant) -> list[int]:
        return [*(number for number, *_ in self.history.windows[entrant.id]), *entrant.seats]

    def is_complete(self) -> bool:
        return False

    def _has_play_scheduled(self) -> bool:
        return False

    def _is_sampled(self, match: Match) -> bool:
        return match.number % SAMPLE_STRIDE == 1

    def schedule_matches(self, now: float) -> None:
        if self.record.state != "running" or now < self._next_matchmaking_at:
            return
        self._next_matchmaking_at = now + MATCHMAKING_INTERVAL
        self._prune_matches()
        entrants = [entrant for entrant in self.roster if not entrant.record.removed]
        present = [entrant for entrant in entrants if self._is_available(entrant, now)]
        if all(entrant.house for entrant in present) and len(present) < len(entrants):
            return
        ready = [entrant for entrant in present if self._has_capacity(entrant, now)]
        size = self.settings.seats
        ready.sort(key=lambda entrant: (self._last_started_at.get(entrant.id, 0), random.random()))
        group_size = min(size, len(present)) or 1
        ready = ready[: min(len(ready) // group_size, MAX_MATCHES_PER_INTERVAL) * group_size]
        for group in batched(random.sample(ready, len(ready)), group_size, strict=True):
            seats = random.sample([*group, *[None] * (size - group_size)], size)
            self._start_match(self._last_number + 1, [(each, each is None) for each in seats])
            self._last_number += 1
            self._last_started_at |= {entrant.id: now + random.random() for entrant in group}

    def _prune_matches(self) -> None:
        if expired := self.history.expired:
            self.journal.write(statements.delete_matches(self.number, expired))
            expired.clear()
