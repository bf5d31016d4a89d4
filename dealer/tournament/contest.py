"""Running a contest: opening each stage once the one before has its result."""

import logging
from collections import Counter
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from dealer.bots.house import HouseBotName
from dealer.errors import DealerError, Refusal
from dealer.storage import statements
from dealer.storage.journal import Journal
from dealer.storage.records import ContestRecord, StageRecord
from dealer.tournament.catalog import TournamentCatalog
from dealer.tournament.contest_plan import ContestPlan
from dealer.tournament.editing import edit_tournament
from dealer.tournament.factory import TournamentFactory
from dealer.tournament.options import TournamentOptions
from dealer.tournament.times import get_timestamp
from dealer.tournament.tournament import Tournament

log = logging.getLogger(__name__)


class ContestRunner:
    """Callers hold the service's lock."""

    def __init__(
        self, journal: Journal, catalog: TournamentCatalog, factory: TournamentFactory
    ) -> None:
        self._journal = journal
        self._catalog = catalog
        self._factory = factory
        self.record = journal.find_last_contest()
        self._last_error = ""
        self._is_populated = False
        """Whether the newest stage is known to have all its entrants."""

    @property
    def is_finished(self) -> bool:
        """Whether there is a contest, and its last stage has ended or can never open."""
        return bool(self.record and self.record.is_finished)

    def is_newer_than(self, tournament: Tournament) -> bool:
        """Whether a stage opened after `tournament` did."""
        ids = [stage.tournament for stage in self.record.stages] if self.record else []
        records = (self._journal.find_tournament(id) for id in ids if id)
        return any(record and record.number > tournament.number for record in records)

    def get_plan(self) -> ContestPlan:
        assert self.record
        stages = (msgspec.convert(each.options, TournamentOptions) for each in self.record.stages)
        return ContestPlan(self.record.title, tuple(stages))

    def adopt_plan(self, plan: ContestPlan) -> None:
        """Continue the stored contest, apply changes to stages not yet started, or begin anew.

        Raises:
            DealerError: The plan changes a stage that has started, or has a time that is in the
                past or out of order.
        """
        record = self.record
        if record and self.get_plan() == plan:
            return
        if not record or record.is_finished:
            number = record.number + 1 if record else 1
            self._save(ContestRecord(number, plan.title, self._resolve_stages(plan, ())))
            return
        stages = self._resolve_stages(plan, record.stages)
        edits = []
        for index, old in enumerate(record.stages):
            new = stages[index] if index < len(stages) else None
            if old.tournament and new != old:
                tournament = self._catalog.find(old.tournament)
                if not new or tournament.record.state != "open":
                    raise DealerError(
                        f"stage {index + 1} has begun with other settings: restore them, launch "
                        "without --config to continue that contest, or pass another --db"
                    )
                edits.append((tournament, index))
        updated = replace(record, title=plan.title, stages=stages)
        old_plan = self.get_plan()
        for tournament, index in edits:
            options = self._get_stage_options(updated, plan, index)
            edited = edit_tournament(self._catalog, self._factory, tournament, options)
            self._replace_house_bots(edited, old_plan.stages[index].bots, options.bots)
        self._save(updated)

    def _replace_house_bots(
        self, tournament: Tournament, old: Sequence[HouseBotName], new: Sequence[HouseBotName]
    ) -> None:
        excess = Counter(old) - Counter(new)
        for entrant in reversed([*tournament.roster]):
            if entrant.house and excess[entrant.house]:
                excess[entrant.house] -= 1
                tournament.remove_entrant(entrant)
        self._factory.add_house_bots(tournament, [*(Counter(new) - Counter(old)).elements()])

    def _resolve_stages(
        self, plan: ContestPlan, stored: Sequence[StageRecord]
    ) -> tuple[StageRecord, ...]:
        """A delay such as `+10m` counts from the launch that first stores it."""
        stages = []
        for index, options in enumerate(plan.stages):
            old = stored[index] if index < len(stored) else None
            timed = replace(options, top=None, from_=None)
            if old:
                old_options = msgspec.convert(old.options, TournamentOptions)
                if old_options == options:
                    stages.append(old)
                    continue
                if options.start_at == old_options.start_at:
                    timed = replace(timed, start_at=old.start_at)
                if options.end_at == old_options.end_at:
                    timed = replace(timed, end_at=old.end_at)
            settings = timed.resolve_settings()
            if settings.end_at and settings.end_at <= get_timestamp():
                raise DealerError(f"stage {index + 1}: end_at is in the past: {settings.end_at}")
            stages.append(
                StageRecord(
                    msgspec.to_builtins(options),
                    settings.start_at,
                    settings.end_at,
                    old.tournament if old else None,
                )
            )
        self._check_time_order(stages)
        return tuple(stages)

    def _check_time_order(self, stages: Sequence[StageRecord]) -> None:
        """The times of a stage that has finished constrain no later stage."""
        latest = ""
        for number, stage in enumerate(stages, 1):
            tournament = self.find_stage_tournament(stage)
            if tournament and tournament.record.state == "finished":
                continue
            for time in filter(None, (stage.start_at, stage.end_at)):
                if time < latest:
                    raise DealerError(
                        f"stage {number}: {time} is before an earlier stage's {latest}"
                    )
                latest = time

    def advance(self) -> None:
        """Open the next stage if it is due. A failure is logged, and tried again."""
        try:
            self.open_next_stage()
        except Refusal as refusal:
            if refusal.reason != self._last_error:
                log.error("The next stage cannot open yet: %s", refusal.reason)
            self._last_error = refusal.reason

    def open_next_stage(self) -> None:
        record = self.record
        if not record or record.is_finished:
            return
        index = sum(stage.tournament is not None for stage in record.stages)
        if index and not self._is_populated:
            self._populate_stage(index - 1)
        if index and not self._has_result(record, index - 1):
            return
        if index == len(record.stages):
            self._save(replace(record, is_finished=True))
            return
        options = self._get_stage_options(record, self.get_plan(), index)
        if self._factory.hosted and options.seed and not self._factory.is_seed_secret(options.seed):
            options = replace(options, seed=None)
        try:
            tournament_record = self._factory.create_record(options, stage=index + 1)
        except Refusal as refusal:
            if refusal.code != "bad_settings":
                raise
            log.error("The contest is over, because stage %d cannot open: %s", index + 1, refusal)
            self._save(replace(record, is_finished=True))
            return
        stages = list(record.stages)
        stages[index] = replace(stages[index], tournament=tournament_record.id)
        updated = replace(record, stages=tuple(stages))
        self._factory.store_tournament(tournament_record, statements.save_contest(updated))
        self.record = updated
        log.info("Stage %d is open as tournament %d", index + 1, tournament_record.number)
        self._is_populated = False
        self._populate_stage(index)

    def _populate_stage(self, index: int) -> None:
        """Enter whoever is missing: a crash can come between a stage's opening and its entries."""
        assert self.record
        tournament = self.find_stage_tournament(self.record.stages[index])
        if tournament and tournament.record.state == "open":
            entered_count = sum(bool(each.house) for each in tournament.roster.by_id.values())
            qualified_count = sum(bool(each.house) for each in tournament.record.qualifiers or ())
            bots = self.get_plan().stages[index].bots[max(0, entered_count - qualified_count) :]
            try:
                self._factory.populate(tournament, bots)
            except Refusal as refusal:
                if refusal.code != "full":
                    raise
                log.warning("%s is full, so its house bots are not entered", tournament)
        self._is_populated = True

    def _has_result(self, record: ContestRecord, index: int) -> bool:
        """A ladder with no end time is ended when the next stage is due."""
        tournament = self.find_stage_tournament(record.stages[index])
        assert tournament
        next_start = record.stages[index + 1].start_at if index + 1 < len(record.stages) else None
        is_ladder = tournament.settings.format == "ladder" and tournament.record.state != "finished"
        if is_ladder and next_start and next_start <= get_timestamp():
            tournament.change_state("end")
        return tournament.has_result

    def find_stage_tournament(self, stage: StageRecord) -> Tournament | None:
        return self._catalog.find(stage.tournament) if stage.tournament else None

    def _get_stage_options(
        self, record: ContestRecord, plan: ContestPlan, index: int
    ) -> TournamentOptions:
        """Only the first stage waits for the host if it has no start time."""
        stage, source_number = record.stages[index], plan.find_source_stage(index + 1)
        source = source_number and self.find_stage_tournament(record.stages[source_number - 1])
        start_at = stage.start_at or (get_timestamp() if index else None)
        return replace(
            plan.stages[index],
            start_at=min(start_at, stage.end_at) if start_at and stage.end_at else start_at,
            end_at=stage.end_at,
            from_=source.number if source else None,
        )

    def _save(self, record: ContestRecord) -> None:
        self._journal.write([statements.save_contest(record)])
        self.record = record
        if record.is_finished:
            for team in self._factory.teams:
                team.session.notify()
