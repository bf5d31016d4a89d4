"""Opening tournaments and practice tables."""

import uuid
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from dealer.bots.house import HouseBotName
from dealer.errors import Refusal
from dealer.storage import statements
from dealer.storage.journal import Journal
from dealer.storage.records import TournamentRecord
from dealer.storage.statements import Statement
from dealer.tournament.catalog import TournamentCatalog
from dealer.tournament.credentials import check_unguessable, generate_seed, is_guessable
from dealer.tournament.enrollment import enroll_teams, select_qualifiers
from dealer.tournament.house_bots import HouseBotRunner
from dealer.tournament.match import Entrant
from dealer.tournament.names import validate_name
from dealer.tournament.options import TournamentOptions
from dealer.tournament.teams import TeamRegistry
from dealer.tournament.times import get_timestamp
from dealer.tournament.tournament import Tournament


class TournamentFactory:
    """Callers hold the service's lock. `defaults` are the options of the launch."""

    def __init__(
        self,
        journal: Journal,
        catalog: TournamentCatalog,
        house_bots: HouseBotRunner,
        teams: TeamRegistry,
        defaults: TournamentOptions,
        *,
        hosted: bool,
        networked: bool,
    ) -> None:
        self._journal = journal
        self._catalog = catalog
        self._house_bots = house_bots
        self.teams = teams
        self.defaults = defaults
        self.hosted = hosted
        self.networked = networked

    def is_seed_secret(self, seed: str, tournament_id: str = "") -> bool:
        """Whether `seed` is unguessable, and no tournament other than this one has had it."""
        return not (is_guessable(seed) or self._journal.is_seed_used(seed, tournament_id))

    def get_default_options(self) -> TournamentOptions:
        """On a hosted server, the launch's seed serves one tournament."""
        seed = self.defaults.seed
        is_spent = self.hosted and seed and not self.is_seed_secret(seed)
        return replace(self.defaults, seed=None) if is_spent else self.defaults

    def check_seed(self, seed: str, tournament_id: str = "") -> None:
        """On a hosted server, raises the Refusal `guessable_seed` or `used_seed`."""
        if self.hosted:
            check_unguessable(seed)
            if self._journal.is_seed_used(seed, tournament_id):
                raise Refusal("used_seed", "that seed belongs to another tournament: leave it out")

    def open_default(self) -> Tournament:
        """Times of the launch that have passed belong to an earlier tournament."""
        options = self.get_default_options()
        settings, now = options.resolve_settings(), get_timestamp()
        if any(time and time <= now for time in (settings.start_at, settings.end_at)):
            options = replace(options, start_at=None, end_at=None)
        return self.open_tournament(options, automatic=True)

    def open_tournament(
        self, options: TournamentOptions, *, automatic: bool = False, practice: bool = False
    ) -> Tournament:
        """Raises what `create_record` does."""
        record = self.create_record(options, automatic=automatic, practice=practice)
        self.store_tournament(record)
        tournament = self._catalog.load(record)
        self.populate(tournament, options.bots)
        return tournament

    def create_record(
        self,
        options: TournamentOptions,
        *,
        automatic: bool = False,
        practice: bool = False,
        stage: int | None = None,
    ) -> TournamentRecord:
        """Raises Refusal for a seed, settings or a source of qualifiers that cannot be used."""
        if options.seed:
            self.check_seed(options.seed)
        qualifiers = None
        if options.top:
            if not self._journal.list_tournaments(1):
                raise Refusal("bad_settings", "top needs an earlier tournament")
            source = self._catalog.find(str(options.from_ or "current"))
            options = replace(options, from_=source.number)
            qualifiers = select_qualifiers(source, options.top or 0, self.teams)
        settings, now = options.resolve_settings(), get_timestamp()
        if settings.end_at and settings.end_at <= now and not stage:
            raise Refusal("bad_settings", f"end_at must be in the future, got {settings.end_at}")
        is_featured = not (automatic or practice or self._is_featured_in_play())
        return TournamentRecord(
            id=str(uuid.uuid4()),
            number=self._journal.get_next_number(),
            practice=practice,
            automatic=automatic,
            created=now,
            settings=settings,
            seed=options.seed or generate_seed(),
            code=options.code or None,
            hosted=self.hosted,
            host_managed=not (automatic or practice),
            networked=self.networked,
            options=None if practice else msgspec.to_builtins(replace(options, seed=None)),
            stage=stage,
            qualifiers=qualifiers,
            featured_at=now if is_featured else None,
        )

    def _is_featured_in_play(self) -> bool:
        has_tournaments = bool(self._catalog.list_unfinished())
        return has_tournaments and self._catalog.get_featured().record.state in (
            "running",
            "paused",
        )

    def store_tournament(self, record: TournamentRecord, *others: Statement) -> None:
        self._journal.write([statements.save_tournament(record), *others])

    def populate(self, tournament: Tournament, bots: Sequence[HouseBotName]) -> None:
        """Enter the teams or the qualifiers, and house bots."""
        enroll_teams(tournament, self.teams)
        self.add_house_bots(tournament, bots)

    def add_house_bots(self, tournament: Tournament, names: Sequence[HouseBotName]) -> None:
        tournament.check_open()
        tournament.roster.check_capacity(len(names))
        try:
            for name in names:
                tournament.add_entrant(name, house=name)
        finally:
            self._house_bots.start_tasks(tournament)

    def open_practice_table(
        self, name: str, options: TournamentOptions
    ) -> tuple[Tournament, Entrant, str]:
        """Seat a player and `options.bots` at a table of their own, and start it.

        Raises:
            Refusal: `bad_name`, `bad_settings` or `guessable_seed`.
        """
        validate_name(name)
        if self.hosted and options.seed:
            reason = "a hosted server takes no seed for a practice table: leave it out"
            raise Refusal("guessable_seed", reason)
        seed = None if self.hosted else options.seed or self.defaults.seed
        table_options = replace(options, seats=len(options.bots) + 1, bots=(), seed=seed)
        tournament = self.open_tournament(table_options, practice=True)
        entrant, token = tournament.add_entrant(name)
        self.add_house_bots(tournament, options.bots)
        tournament.change_state("start")
        return tournament, entrant, token
