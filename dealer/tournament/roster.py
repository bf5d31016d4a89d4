"""A tournament's entrants, by id, token and name."""

import threading
from collections import Counter
from collections.abc import Iterator
from typing import Any

from dealer.bots.house import HouseBotName
from dealer.errors import Refusal
from dealer.storage.records import EntrantRecord
from dealer.tournament.credentials import generate_token, hash_token
from dealer.tournament.match import Entrant, PlayerSession
from dealer.tournament.names import get_name_key, make_unique_name, validate_name
from dealer.tournament.teams import TeamRegistry

MAX_ENTRANTS = 2000
MAX_WITHDRAWN = 200
"""Guests who left before the start are forgotten past this many, oldest first."""


class Roster:
    def __init__(self, lock: threading.RLock, teams: TeamRegistry) -> None:
        self._lock = lock
        self._teams = teams
        self.by_team_id: dict[int, Entrant] = {}
        self.by_game_id: dict[str, Entrant] = {}
        self.by_id: dict[int, Entrant] = {}
        """In joining order, including those who withdrew."""
        self.by_token_hash: dict[str, Entrant] = {}
        self.house_sessions: dict[HouseBotName, PlayerSession] = {}
        """House bots of one kind share a session, so that one task plays them all."""
        self._by_name: dict[str, Entrant] = {}
        self._by_name_key: dict[str, Entrant] = {}
        self._suffixes: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Entrant]:
        """The entrants who have not withdrawn, in joining order."""
        return iter(self._by_name.values())

    def iter_joined(self) -> Iterator[EntrantRecord]:
        """Yield the entrants who hold a player token, which serves this tournament only."""
        records = (entrant.record for entrant in self)
        return (each for each in records if not each.house and (each.claimed or not each.team))

    def find_by_name(self, name: str) -> Entrant:
        """Raises the Refusal `unknown_player`."""
        name = name.strip()
        if entrant := self._by_name.get(name) or self._by_name_key.get(get_name_key(name)):
            return entrant
        raise Refusal("unknown_player", f"no player is named {name!r}: see the standings")

    def check_capacity(self, count: int) -> None:
        if len(self._by_name) + count > MAX_ENTRANTS:
            raise Refusal("full", f"a tournament takes {MAX_ENTRANTS} entrants at most")

    def create_record(self, name: str, **fields: Any) -> tuple[EntrantRecord, str]:
        """Return the next entrant's record, with a unique name, and their token."""
        self.check_capacity(1)
        token = generate_token()
        record = EntrantRecord(
            id=next(reversed(self.by_id), 0) + 1,
            name=make_unique_name(validate_name(name), self._by_name_key, self._suffixes),
            token_hash=hash_token(token),
            **fields,
        )
        return record, token

    def get_house_session(self, name: HouseBotName) -> PlayerSession:
        if name not in self.house_sessions:
            self.house_sessions[name] = PlayerSession(self._lock)
        return self.house_sessions[name]

    def update_entrant(self, entrant: Entrant, record: EntrantRecord) -> None:
        """Apply a stored change of token or game id."""
        self.by_token_hash.pop(entrant.record.token_hash, None)
        entrant.record, self.by_token_hash[record.token_hash] = record, entrant
        if record.game_id:
            self.by_game_id[record.game_id] = entrant

    def add_entrant(self, record: EntrantRecord) -> Entrant:
        if team := self._teams.by_id.get(record.team or 0):
            session = team.session
        else:
            house = record.house
            session = self.get_house_session(house) if house else PlayerSession(self._lock)
        entrant = self.by_id[record.id] = Entrant(record, session)
        self.update_entrant(entrant, record)
        if record.team:
            self.by_team_id[record.team] = entrant
        if record.withdrawn_from is None:
            self._by_name[record.name] = entrant
            self._by_name_key.setdefault(get_name_key(record.name), entrant)
        return entrant

    def list_excess_withdrawn(self) -> list[Entrant]:
        """A team's or a house bot's record stays, or it would be entered again."""
        if len(self.by_id) - len(self._by_name) <= MAX_WITHDRAWN:
            return []
        guests = (each for each in self.by_id.values() if not (each.house or each.record.team))
        return [each for each in guests if each.record.withdrawn_from is not None][:-MAX_WITHDRAWN]

    def forget_entrant(self, entrant: Entrant) -> None:
        del self.by_id[entrant.id], self.by_token_hash[entrant.record.token_hash]
        self.by_game_id.pop(entrant.record.game_id or "", None)

    def withdraw_entrant(self, entrant: Entrant, record: EntrantRecord) -> None:
        """Free the entrant's name. Their token still tells them that they are out."""
        entrant.record = record
        del self._by_name[record.name]
        if self._by_name_key.get(key := get_name_key(record.name)) is entrant:
            del self._by_name_key[key]
