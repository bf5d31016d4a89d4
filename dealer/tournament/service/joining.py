"""What a request to join means: a new entrant, or a team taking over its entry."""

from typing import Any

from msgspec.structs import replace

from dealer.errors import Refusal
from dealer.storage import statements
from dealer.tournament.credentials import check_join_code, generate_token, hash_token
from dealer.tournament.enrollment import find_by_join_code, find_team_entry
from dealer.tournament.match import Entrant
from dealer.tournament.names import validate_name
from dealer.tournament.service.core import ServiceCore
from dealer.tournament.teams import Team
from dealer.tournament.tournament import Tournament


def join_tournament(
    core: ServiceCore, key: str, name: str, code: str | None, is_classic: bool
) -> tuple[Tournament, Entrant, str]:
    """Return the tournament, the entrant and a new player token. The caller holds the lock.

    Args:
        key: The tournament's id, its number, or `current`. A join code finds its own tournament.
            In practice mode, joining `current` after its end opens the next.
        name: The player's name, which is numbered if it is taken. A team has its own.
        code: The tournament's join code, or a team's token.
        is_classic: Whether the client speaks the classic protocol.
    """
    is_current = key.strip().lower() in ("", "current")
    if code and (team := core.teams.by_token_hash.get(hash_token(code))):
        return _take_over_entry(core, team, None if is_current else key, is_classic)
    tournament = find_by_join_code(core.catalog, code) if is_current and code else None
    tournament = tournament or core.catalog.find("current" if is_current else key)
    record = tournament.record
    if is_current and record.state == "finished" and not (core.factory.hosted or record.stage):
        validate_name(name)
        _check_guests_allowed(bool(core.teams) and not core.factory.defaults.guests, code)
        check_join_code(core.factory.defaults.code, code)
        tournament = core.factory.open_default()
    _check_guests_allowed(core.is_teams_only(tournament), code)
    tournament.check_open()
    validate_name(name)
    fields = _get_classic_fields(tournament, None) if is_classic else {}
    check_join_code(tournament.record.code, code)
    return tournament, *tournament.add_entrant(name, **fields)


def _check_guests_allowed(is_teams_only: bool, code: str | None) -> None:
    if is_teams_only:
        cause = "that is not a team's token" if code else "give your team's token as the code"
        raise Refusal("teams_only", f"this tournament is for teams: {cause}")


def _get_classic_fields(tournament: Tournament, game_id: str | None) -> dict[str, Any]:
    """A classic bot keeps the game id that it gets on joining, even if it is moved."""
    if obstacle := tournament.settings.describe_classic_obstacle():
        raise Refusal("wrong_format", f"{obstacle}: join at /v1/players")
    if tournament.balances_tables:
        return {"game_id": game_id or generate_token()}
    return {"pinned": True}


def _take_over_entry(
    core: ServiceCore, team: Team, key: str | None, is_classic: bool
) -> tuple[Tournament, Entrant, str]:
    """The entry's previous player token stops working."""
    entry = None if key else find_team_entry(core.catalog, team)
    tournament = entry[0] if entry else core.catalog.find(key or "current")
    entrant = tournament.roster.by_team_id.get(team.record.id)
    if tournament.record.state == "finished":
        tournament.check_open()
    if not entrant or entrant.record.withdrawn_from is not None:
        raise Refusal("not_entered", f"{team.record.name} is not entered in {tournament}")
    fields = _get_classic_fields(tournament, entrant.record.game_id) if is_classic else {}
    token = generate_token()
    record = replace(entrant.record, token_hash=hash_token(token), claimed=True, **fields)
    core.journal.write([statements.save_entrant(tournament.number, record)])
    tournament.roster.update_entrant(entrant, record)
    return tournament, entrant, token
