"""Teams: a name and a token that last across tournaments."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from dealer.errors import Refusal
from dealer.storage import statements
from dealer.storage.journal import Journal, JournalError
from dealer.storage.records import TeamRecord
from dealer.storage.statements import Statement
from dealer.tournament.credentials import generate_token, hash_token
from dealer.tournament.match import PlayerSession
from dealer.tournament.names import get_name_key, validate_name
from dealer.tournament.times import format_time

MAX_TEAMS = 2000
SAVE_INTERVAL = 60
"""How often the times at which teams were last seen are stored."""


class TeamToken(Struct, frozen=True):
    """`token` is the team's secret, and is never shown again."""

    name: str
    token: str


class TeamStatus(Struct, frozen=True, rename="camel"):
    """`responseMs` is the median time of the team's last 100 moves, as the clock counts it."""

    name: str
    connected: bool
    last_seen: str | None
    response_ms: float | None = None
    slowest_response_ms: float | None = None


class Team:
    def __init__(self, record: TeamRecord, session: PlayerSession) -> None:
        self.record = record
        self.session = session

    def get_status(self, now: float) -> TeamStatus:
        times = sorted(self.session.response_times)
        figures = [round(1000 * times[index], 2) for index in (len(times) // 2, -1) if times]
        is_connected = self.session.is_connected(now)
        return TeamStatus(self.record.name, is_connected, self.get_last_seen(now), *figures)

    def get_last_seen(self, now: float) -> str | None:
        elapsed = 0 if self.session.poll_count else now - self.session.last_seen_at
        if elapsed == float("inf"):
            return self.record.last_seen
        return format_time(datetime.now(UTC) - timedelta(seconds=elapsed))


class TeamRegistry:
    """Callers hold the service's lock. A method that changes anything can raise JournalError."""

    def __init__(self, journal: Journal, lock: threading.RLock) -> None:
        self._journal = journal
        self._lock = lock
        self.by_id: dict[int, Team] = {}
        self.by_token_hash: dict[str, Team] = {}
        self._by_name_key: dict[str, Team] = {}
        self._last_id = 0
        self._saved_at = time.monotonic()
        for record in journal.list_teams():
            self._register(record)

    def __iter__(self) -> Iterator[Team]:
        return iter(self.by_id.values())

    def __len__(self) -> int:
        return len(self.by_id)

    def find_by_name(self, name: str) -> Team:
        """Raises the Refusal `unknown_team`."""
        if team := self._by_name_key.get(get_name_key(name)):
            return team
        raise Refusal("unknown_team", f"no team is named {name.strip()!r}: see /v1/teams")

    def add_teams(self, entries: Sequence[tuple[str, str]]) -> list[TeamToken]:
        """Add all the teams or none. Each entry is a label for error messages, and a name.

        Raises:
            Refusal: `bad_name`, `duplicate_team` or `full`.
        """
        if len(self) + len(entries) > MAX_TEAMS:
            raise Refusal("full", f"a server takes {MAX_TEAMS} teams at most")
        labels: dict[str, str] = {}
        tokens = []
        for label, text in entries:
            try:
                name = validate_name(text)
            except Refusal as refusal:
                raise Refusal("bad_name", f"{label}: {refusal.reason}; no team was added") from None
            key = get_name_key(name)
            if key in labels or key in self._by_name_key:
                cause = f"repeats {labels[key]}" if key in labels else "is a team already"
                raise Refusal("duplicate_team", f"{label}: {name!r} {cause}; no team was added")
            labels[key] = label
            tokens.append(TeamToken(name, generate_token()))
        records = [
            TeamRecord(id, each.name, hash_token(each.token))
            for id, each in enumerate(tokens, self._last_id + 1)
        ]
        self._journal.write([*map(statements.save_team, records)])
        for record in records:
            self._register(record)
        return tokens

    def reissue_token(self, team: Team, *others: Statement) -> TeamToken:
        """Replace the team's token, in one transaction with other statements."""
        token = generate_token()
        record = replace(team.record, token_hash=hash_token(token))
        self._journal.write([statements.save_team(record), *others])
        del self.by_token_hash[team.record.token_hash]
        team.record, self.by_token_hash[record.token_hash] = record, team
        team.session.notify()
        return TeamToken(record.name, token)

    def remove_team(self, team: Team) -> None:
        """Its row stays, so that its id is never given to another team."""
        record = team.record
        self._journal.write([statements.save_team(replace(record, removed=True))])
        del self.by_id[record.id], self.by_token_hash[record.token_hash]
        del self._by_name_key[get_name_key(record.name)]
        team.session.notify()

    def list_statuses(self) -> list[TeamStatus]:
        now = time.monotonic()
        return [team.get_status(now) for team in self]

    def save_last_seen(self, now: float) -> None:
        if now - self._saved_at < SAVE_INTERVAL:
            return
        seen = [team for team in self if team.session.last_seen_at > self._saved_at]
        self._saved_at = now
        for team in seen:
            team.record = replace(team.record, last_seen=team.get_last_seen(now))
        with suppress(JournalError):
            self._journal.write([statements.save_team(team.record) for team in seen])

    def _register(self, record: TeamRecord) -> None:
        self._last_id = max(self._last_id, record.id)
        if not record.removed:
            team = Team(record, PlayerSession(self._lock))
            self.by_id[record.id] = self.by_token_hash[record.token_hash] = team
            self._by_name_key[get_name_key(record.name)] = team
