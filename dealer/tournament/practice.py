"""Who may open a practice table, how many are open, and deleting old ones on a hosted server."""

import time
from collections import deque

from dealer.errors import Refusal
from dealer.storage import statements
from dealer.storage.journal import Journal
from dealer.storage.records import TournamentRecord
from dealer.tournament.catalog import TournamentCatalog
from dealer.tournament.credentials import are_secrets_equal, hash_token
from dealer.tournament.factory import TournamentFactory
from dealer.tournament.grading import GradingScheduler
from dealer.tournament.match import Entrant
from dealer.tournament.options import TournamentOptions
from dealer.tournament.tournament import Tournament

MAX_TABLES = 400
MAX_ADDRESS_TABLES = 200
MAX_TOKEN_TABLES = 4
RECLAIM_SECONDS = 60
"""Past a quota, a table that has had no request for this long ends to make room."""
MAX_KEPT_TABLES = 400
MAX_KEPT_ROUNDS = 200_000
PRUNE_INTERVAL = 10
PRUNE_BATCH_ROUNDS = 500


class PracticeTables:
    """Callers hold the service's lock."""

    def __init__(
        self,
        journal: Journal,
        catalog: TournamentCatalog,
        factory: TournamentFactory,
        grading: GradingScheduler,
    ) -> None:
        self._journal = journal
        self._catalog = catalog
        self._factory = factory
        self._grading = grading
        self._owners: dict[Tournament, str] = {}
        """The address or the token's hash that each open table counts against."""
        self._expired: deque[TournamentRecord] = deque()
        self._next_prune_at = 0.0

    def open_table(
        self, name: str, options: TournamentOptions, code: str | None, address: str | None
    ) -> tuple[Tournament, Entrant, str]:
        """Open a table, as `TournamentFactory.open_practice_table` does, within the quotas.

        Args:
            code: A join code, or the token of a team or of a seated player.
            address: The client's, or None for the host, who needs no code.

        Raises:
            Refusal: `wrong_code`, `practice_full`, or what the factory raises.
        """
        tables = [
            tournament
            for tournament in self._catalog.active.values()
            if tournament.record.practice and tournament.record.state != "finished"
        ]
        self._owners = {table: self._owners.get(table, "") for table in tables}
        owner, replaced = "", None
        if self._factory.hosted and address is not None:
            key = hash_token(code or "")
            has_token = key in self._factory.teams.by_token_hash or self._catalog.find_seated(key)
            if not has_token:
                self._check_code(code)
            owner = key if has_token else f"address {address}"
            own_tables = [table for table in tables if self._owners[table] == owner]
            if has_token:
                replaced = _select_replaced(own_tables, MAX_TOKEN_TABLES, idle_seconds=0)
            else:
                replaced = _select_replaced(own_tables, MAX_ADDRESS_TABLES, RECLAIM_SECONDS)
        replaced = replaced or _select_replaced(tables, MAX_TABLES, RECLAIM_SECONDS)
        table, entrant, token = self._factory.open_practice_table(name, options)
        self._owners[table] = owner
        if replaced:
            replaced.change_state("end")
        return table, entrant, token

    def _check_code(self, code: str | None) -> None:
        tournaments = self._catalog.list_unfinished() or [self._catalog.get_current()]
        codes = [each.record.code for each in tournaments if each.record.code]
        has_teams = bool(self._factory.teams)
        if (codes or has_teams) and not any(are_secrets_equal(code or "", each) for each in codes):
            accepted = ["the join code"] * bool(codes) + ["a team's token"] * has_teams
            cause = "that code is wrong: " if code else ""
            raise Refusal("wrong_code", f"{cause}practice here needs {' or '.join(accepted)}")

    def prune_tables(self, now: float) -> None:
        """Delete a few rounds of a finished table that is past the limits, and then the table."""
        if not self._expired:
            if self._factory.hosted and now >= self._next_prune_at:
                self._next_prune_at = now + PRUNE_INTERVAL
                self._expired += self._journal.list_old_practice(MAX_KEPT_TABLES, MAX_KEPT_ROUNDS)
            return
        record = self._expired[0]
        self._grading.discard_grades(record.id)
        remaining_count = (
            self._journal.find_last_cursor(record.number).sequence - PRUNE_BATCH_ROUNDS
        )
        if remaining_count > 0:
            self._journal.write([statements.delete_rounds(record.number, after=remaining_count)])
            return
        self._journal.write(
            [statements.retire_seed(record), *statements.delete_tournament(record.number)]
        )
        self._catalog.forget(record.id)
        self._expired.popleft()


def _select_replaced(
    tables: list[Tournament], limit: int, idle_seconds: float
) -> Tournament | None:
    """Return the table that must end so that one more fits in `limit`, if any must."""
    if len(tables) < limit:
        return None
    idlest = min(tables, key=lambda table: table.last_request_at)
    if time.monotonic() - idlest.last_request_at < idle_seconds:
        raise Refusal("practice_full", f"all {limit} practice tables are taken: try again later")
    return idlest
