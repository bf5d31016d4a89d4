"""Tournament formats. Each is a subclass of `Tournament` that decides who plays which match."""

from dealer.storage.settings import FormatName
from dealer.tournament.formats.ladder import LadderTournament
from dealer.tournament.formats.league import LeagueTournament
from dealer.tournament.formats.table import TableTournament
from dealer.tournament.tournament import Tournament

FORMATS: dict[FormatName, type[Tournament]] = {
    "table": TableTournament,
    "league": LeagueTournament,
    "ladder": LadderTournament,
}
