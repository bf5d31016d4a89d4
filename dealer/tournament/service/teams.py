"""What the host does with teams."""

from collections.abc import Sequence

from msgspec.structs import replace

from dealer.storage import statements
from dealer.tournament.credentials import generate_token, hash_token
from dealer.tournament.enrollment import list_team_entries
from dealer.tournament.service.core import ServiceCore
from dealer.tournament.teams import TeamStatus, TeamToken


class TeamService:
    def __init__(self, core: ServiceCore) -> None:
        self._core = core

    def list_teams(self) -> list[TeamStatus]:
        with self._core.lock:
            return self._core.teams.list_statuses()

    def add_teams(self, entries: Sequence[tuple[str, str]]) -> list[TeamToken]:
        """Add all or none, and enter them wherever entry is open. See `TeamRegistry.add_teams`."""
        core = self._core
        with core.lock:
            tokens = core.teams.add_teams(entries)
            core.needs_enrollment = True
            core.enroll_teams()
            return tokens

    def reissue_token(self, name: str) -> TeamToken:
        """The old token stops working, and so do the player tokens that it has obtained."""
        core = self._core
        with core.lock:
            team = core.teams.find_by_name(name)
            seats = [
                (
                    tournament,
                    entrant,
                    replace(entrant.record, token_hash=hash_token(generate_token())),
                )
                for tournament, entrant in list_team_entries(core.catalog, team)
            ]
            writes = [statements.save_entrant(t.number, record) for t, _, record in seats]
            token = core.teams.reissue_token(team, *writes)
            for tournament, entrant, record in seats:
                tournament.roster.update_entrant(entrant, record)
            return token

    def remove_team(self, name: str) -> list[TeamStatus]:
        """Remove the team from its unfinished tournaments too. Return the remaining teams."""
        core = self._core
        with core.lock:
            team = core.teams.find_by_name(name)
            for tournament, entrant in list_team_entries(core.catalog, team):
                if tournament.can_remove(entrant):
                    tournament.remove_entrant(entrant)
            core.teams.remove_team(team)
            return core.teams.list_statuses()
