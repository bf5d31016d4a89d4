"""Loading the journal's unfinished tournaments, and applying the launch policy to them."""

import msgspec
from msgspec.structs import replace

from dealer.storage import statements
from dealer.storage.database import create_damage_error
from dealer.storage.journal import Journal
from dealer.storage.records import TournamentRecord
from dealer.tournament.catalog import TournamentCatalog
from dealer.tournament.credentials import generate_seed
from dealer.tournament.factory import TournamentFactory
from dealer.tournament.launch_policy import LaunchAction, LaunchCandidate, plan_launch
from dealer.tournament.options import TournamentOptions
from dealer.tournament.tournament import Tournament


class Launcher:
    def __init__(
        self, journal: Journal, catalog: TournamentCatalog, factory: TournamentFactory
    ) -> None:
        self._journal = journal
        self._catalog = catalog
        self._factory = factory
        self._notes: list[str] = []

    def launch(self, resume: bool, has_contest: bool) -> tuple[str, ...]:
        """Set `factory.hosted`, and return notes on what the launch's options do not show.

        Raises:
            DealerError: The journal is damaged.
        """
        factory, catalog = self._factory, self._catalog
        try:
            for record in self._journal.list_unfinished():
                catalog.load(record)
            newest = next(iter(self._journal.list_tournaments(1)), None)
        except (ValueError, LookupError) as error:
            raise create_damage_error(self._journal.path, error) from None
        tournaments = catalog.list_unfinished()
        plan = plan_launch(
            [self._describe_candidate(tournament, newest) for tournament in tournaments],
            hosted=factory.hosted or bool(resume and newest and newest.hosted),
            resume=resume and newest is not None,
            has_options=factory.defaults != TournamentOptions(),
        )
        if plan.hosted and not factory.hosted:
            self._notes.append(
                "Resumed in hosted mode, because the journal holds a hosted event. For practice "
                "mode, finish it with `dealer host end`, or pass another --db."
            )
        factory.hosted = plan.hosted
        for tournament in tournaments:
            self._apply_action(tournament, plan.actions[tournament.id])
        if plan.opens_tournament and not has_contest:
            factory.open_default()
        seeds = {None, *(tournament.record.seed for tournament in catalog.list_unfinished())}
        if factory.defaults.seed not in seeds and not has_contest:
            self._notes.append("No unfinished tournament uses --seed.")
        return tuple(self._notes)

    def _describe_candidate(
        self, tournament: Tournament, newest: TournamentRecord | None
    ) -> LaunchCandidate:
        record = tournament.record
        is_managed = record.host_managed or (record.hosted is None and record.entrants > 0)
        return LaunchCandidate(
            id=record.id,
            hosted=record.hosted,
            is_started=record.state != "open",
            is_stage=record.stage is not None,
            is_unused=tournament.is_placeholder and not is_managed,
            is_superseded=tournament.is_placeholder and bool(newest and newest.id != record.id),
            has_secret_seed=self._factory.is_seed_secret(record.seed, record.id),
        )

    def _apply_action(self, tournament: Tournament, action: LaunchAction) -> None:
        if action == "end":
            tournament.change_state("end")
            self._notes.append(f"Ended {tournament}, a practice event. Its record is kept.")
            return
        if action == "delete":
            self._journal.write(statements.delete_tournament(tournament.number))
            self._catalog.unload(tournament)
            return
        factory, writes = self._factory, []
        options, record = factory.get_default_options(), tournament.record
        record = replace(
            record,
            networked=record.networked or factory.networked,
            hosted=record.hosted if action == "resume" else True,
        )
        if action == "reseed":
            record = replace(record, seed=options.seed or generate_seed())
            self._notes.append(f"Replaced the seed of {tournament}: it was not secret.")
        if action == "reconfigure":
            writes = statements.delete_tournament(record.number)
            record = replace(
                record,
                settings=options.resolve_settings(),
                code=options.code or None,
                seed=options.seed or record.seed,
                options=msgspec.to_builtins(replace(options, seed=None)),
                entrants=0,
            )
        if writes or record != tournament.record:
            self._journal.write([*writes, statements.save_tournament(record)])
            self._catalog.unload(tournament)
            tournament = self._catalog.load(record)
        if action == "reconfigure":
            factory.populate(tournament, options.bots)
        if not tournament.context.has_clock:
            self._notes.append(
                f"The clocks of {tournament} are stopped, because its players may be on other "
                "machines and this server listens on loopback. Pass --host to let them reconnect."
            )
