"""Entering teams in tournaments, and finding the tournament that a join request means."""

import logging

from dealer.errors import Refusal
from dealer.storage.records import Qualifier
from dealer.tournament.catalog import TournamentCatalog
from dealer.tournament.credentials import are_secrets_equal
from dealer.tournament.match import Entrant
from dealer.tournament.teams import Team, TeamRegistry
from dealer.tournament.tournament import Tournament

log = logging.getLogger(__name__)


def enroll_teams(tournament: Tournament, teams: TeamRegistry) -> None:
    """Enter whoever belongs in the tournament and is missing. Repeating it changes nothing."""
    record, roster = tournament.record, tournament.roster
    try:
        tournament.check_open()
    except Refusal:
        return
    if record.practice:
        return
    names = {entrant.name for entrant in roster.by_id.values()}
    everyone = [Qualifier(team.record.name, team.record.id) for team in teams]
    for qualifier in everyone if record.qualifiers is None else record.qualifiers:
        if qualifier.house and qualifier.name not in names:
            tournament.add_entrant(qualifier.name, house=qualifier.house)
        elif qualifier.team in teams.by_id and qualifier.team not in roster.by_team_id:
            try:
                _rename_house_bot(tournament, qualifier.name)
                tournament.add_entrant(qualifier.name, team=qualifier.team)
            except Refusal as refusal:
                if refusal.code != "full":
                    raise
                log.warning("%s is full, so %s is not entered", tournament, qualifier.name)


def _rename_house_bot(tournament: Tournament, name: str) -> None:
    """Before the start, free `name` for a team: a house bot that has it enters again, numbered."""
    try:
        holder = tournament.roster.find_by_name(name)
    except Refusal:
        return
    if holder.house and tournament.record.state == "open":
        tournament.add_entrant(holder.house, house=holder.house)
        tournament.remove_entrant(holder)


def select_qualifiers(source: Tournament, count: int, teams: TeamRegistry) -> tuple[Qualifier, ...]:
    """Return the first `count` of a tournament. Equals on the last rank go by chips, then name.

    Only teams and house bots qualify, since a guest's token belongs to one tournament. The next
    in rank replaces one that the host has removed.

    Raises:
        Refusal: `not_finished`, `not_graded` or `bad_settings`.
    """
    if source.record.state != "finished":
        raise Refusal("not_finished", f"{source} has no result yet: wait until it ends")
    if not source.has_result:
        raise Refusal("not_graded", f"skill decides {source}, which is still being graded")
    rows = [row for row in source.get_standings().standings if row.rank and row.reason != "removed"]
    rows.sort(key=lambda row: (row.rank, -row.chips, row.name))
    records = (source.roster.find_by_name(row.name).record for row in rows)
    eligible = [each for each in records if each.team in teams.by_id or each.house]
    if not eligible:
        raise Refusal("bad_settings", f"no team or house bot is ranked in {source}")
    return tuple(Qualifier(each.name, each.team, each.house) for each in eligible[:count])


def list_team_entries(catalog: TournamentCatalog, team: Team) -> list[tuple[Tournament, Entrant]]:
    """Return the unfinished tournaments that the team is in, oldest first."""
    return [
        (tournament, entrant)
        for tournament in catalog.list_unfinished()
        if (entrant := tournament.roster.by_team_id.get(team.record.id))
        and entrant.record.withdrawn_from is None
    ]


def find_team_entry(catalog: TournamentCatalog, team: Team) -> tuple[Tournament, Entrant] | None:
    """Return the entry that a team means when it names no tournament.

    A table in play comes first, then the newest tournament, then the last one that has ended.
    """

    def get_priority(entry: tuple[Tournament, Entrant]) -> tuple[bool, int]:
        tournament, entrant = entry
        is_table = tournament.settings.format == "table" and tournament.record.state != "open"
        return is_table and not tournament.get_seat(entrant).is_done, tournament.number

    current = catalog.get_current()
    entries = list_team_entries(catalog, team)
    if entrant := current.roster.by_team_id.get(team.record.id):
        entries.append((current, entrant))
    return max(entries, key=get_priority, default=None)


def find_by_join_code(catalog: TournamentCatalog, code: str) -> Tournament | None:
    """Return the newest tournament with this code, preferring one that has not started."""
    matching = [
        tournament
        for tournament in catalog.list_unfinished()
        if tournament.record.code and are_secrets_equal(code, tournament.record.code)
    ]
    return max(matching, key=lambda t: (t.record.state == "open", t.number), default=None)
