"""The state that the parts of the service share, and its life cycle."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NewType

from dealer.errors import Refusal
from dealer.execution.pool import ProcessPool
from dealer.execution.runtime import Runtime
from dealer.storage.database import create_damage_error
from dealer.storage.journal import Journal, JournalError
from dealer.tournament.catalog import TournamentCatalog
from dealer.tournament.contest import ContestRunner
from dealer.tournament.contest_plan import ContestPlan
from dealer.tournament.credentials import check_unguessable
from dealer.tournament.enrollment import enroll_teams, find_team_entry
from dealer.tournament.factory import TournamentFactory
from dealer.tournament.grading import GradingScheduler
from dealer.tournament.house_bots import HouseBotRunner
from dealer.tournament.launcher import Launcher
from dealer.tournament.match import Entrant
from dealer.tournament.monitor import Monitor
from dealer.tournament.options import TournamentOptions
from dealer.tournament.practice import PracticeTables
from dealer.tournament.teams import TeamRegistry
from dealer.tournament.tournament import Tournament

SOLVER_COUNT = 2
DRAIN_SECONDS = 0.05

PlayerKey = NewType("PlayerKey", str)
"""Identifies an authenticated player or team. It is not a secret."""


class ServiceCore:
    def __init__(
        self,
        journal_path: Path,
        defaults: TournamentOptions,
        *,
        hosted: bool,
        resume: bool,
        networked: bool,
        contest: ContestPlan | None,
    ) -> None:
        if not contest:
            defaults.resolve_settings()
        if hosted and defaults.seed:
            check_unguessable(defaults.seed)
        self.lock = threading.RLock()
        self.runtime = runtime = Runtime()
        self._background_solver_lock = threading.Lock()
        with self.lock, ExitStack() as stack:
            self.journal = journal = stack.enter_context(closing(Journal(journal_path, runtime)))
            self.solver_pool = stack.enter_context(closing(ProcessPool(SOLVER_COUNT)))
            self.grading = stack.enter_context(closing(GradingScheduler(journal, runtime)))
            self.house_bots = HouseBotRunner(
                self.lock, runtime, self.solver_pool.call, self.solve_in_background
            )
            try:
                self.teams = TeamRegistry(journal, self.lock)
                journal.find_last_contest()
            except JournalError as error:
                raise create_damage_error(journal.path, error) from None
            self.catalog = TournamentCatalog(
                journal, self.lock, self.teams, networked, self._start_tasks
            )
            stack.callback(self._cancel_polls)
            self.factory = TournamentFactory(
                journal,
                self.catalog,
                self.house_bots,
                self.teams,
                defaults,
                hosted=hosted,
                networked=networked,
            )
            self.practice = PracticeTables(journal, self.catalog, self.factory, self.grading)
            self.contest = ContestRunner(journal, self.catalog, self.factory)
            self.needs_enrollment = True
            """Whether a team may be missing from a tournament that is open."""
            self.launch_notes = self._launch(resume, contest)
            self.monitor = Monitor(self.catalog, self.lock, journal.syncer, self._handle_tick)
            self.monitor.start()
            self.grading.start()
            self._resources = stack.pop_all()

    def _launch(self, resume: bool, plan: ContestPlan | None) -> tuple[str, ...]:
        stored = self.contest.record
        if plan and not (stored and self.contest.get_plan() == plan):
            plan.validate(self.factory.hosted)
        has_contest = bool(plan or (stored and not stored.is_finished))
        notes = Launcher(self.journal, self.catalog, self.factory).launch(resume, has_contest)
        self.enroll_teams()
        if plan:
            self.contest.adopt_plan(plan)
        self.contest.open_next_stage()
        return notes

    def _handle_tick(self, now: float) -> None:
        with suppress(JournalError):
            self.enroll_teams()
            self.practice.prune_tables(now)
        self.contest.advance()
        self.teams.save_last_seen(now)
        self.solver_pool.release_idle()

    def solve_in_background[**P, R](
        self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Use one solver process at most, so that a tournament's house bots always have one."""
        with self._background_solver_lock:
            return self.solver_pool.call(function, *args, **kwargs)

    def enroll_teams(self) -> None:
        if self.needs_enrollment:
            for tournament in self.catalog.list_unfinished():
                enroll_teams(tournament, self.teams)
                self.house_bots.start_tasks(tournament)
            self.needs_enrollment = False

    def find_entrant(self, key: PlayerKey) -> tuple[Tournament, Entrant]:
        """Return the entry that a player's or a team's key stands for.

        Raises:
            Refusal: `unauthorized`, or `not_entered` for a team that is in no tournament.
        """
        if team := self.teams.by_token_hash.get(key):
            if entry := find_team_entry(self.catalog, team):
                return entry
            raise Refusal("not_entered", f"{team.record.name} is in no tournament: wait for one")
        tournament = self.catalog.find_owner(key)
        if tournament and (entrant := tournament.roster.by_token_hash.get(key)):
            return tournament, entrant
        raise Refusal("unauthorized", "that token is no longer valid: join again")

    def close(self) -> None:
        self.monitor.close()
        with self.lock:
            self._cancel_polls()
        time.sleep(DRAIN_SECONDS)  # The cancelled long polls send their responses.
        with self.lock:
            self._resources.close()

    def is_protected(self, tournament: Tournament) -> bool:
        """Whether the classic `/start` and `/reset` need the host token for this tournament."""
        record = tournament.record
        is_managed = record.host_managed and record.state != "finished"
        return bool(self.factory.hosted or record.code or record.stage or self.teams or is_managed)

    def is_teams_only(self, tournament: Tournament) -> bool:
        is_for_teams = self.teams or tournament.record.stage or tournament.settings.top
        return bool(is_for_teams) and not tournament.settings.guests

    def is_advice_enabled(self) -> bool:
        return not self.factory.hosted or all(
            tournament.record.state == "open"
            or tournament.settings.allow_advice
            or tournament.settings.format == "ladder"
            for tournament in self.catalog.list_unfinished()
        )

    def _start_tasks(self, tournament: Tournament) -> None:
        self.grading.load_grades(tournament)
        self.house_bots.start_tasks(tournament)

    def _cancel_polls(self) -> None:
        for tournament in self.catalog.active.values():
            tournament.cancel_polls()
        for team in self.teams:
            team.session.close()
