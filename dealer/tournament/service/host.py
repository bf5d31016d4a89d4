"""What the host does. `key` is a tournament's id, its number, or `current`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from dealer.bots.house import HouseBotName
from dealer.errors import Refusal
from dealer.storage.journal import JournalError
from dealer.storage.settings import TournamentSettings
from dealer.tournament.editing import edit_tournament, get_stored_options
from dealer.tournament.options import TournamentOptions
from dealer.tournament.service.core import ServiceCore
from dealer.tournament.service.spectators import describe_tournament
from dealer.tournament.snapshots import TournamentDetail
from dealer.tournament.steps import StepBatch
from dealer.tournament.times import get_timestamp
from dealer.tournament.tournament import Tournament, Transition


class Lobby(Struct, frozen=True):
    """A tournament before its start. The `joined` players' tokens serve no other tournament."""

    number: int
    options: TournamentOptions
    joined: int


class HostInfo(Struct, frozen=True):
    """`defaults` are what a new tournament starts from. `codes` and `lobbies` are by its id."""

    hosted: bool
    defaults: TournamentOptions
    codes: dict[str, str]
    lobbies: dict[str, Lobby]


class HostService:
    def __init__(self, core: ServiceCore) -> None:
        self._core = core

    def get_info(self) -> HostInfo:
        core = self._core
        with core.lock:
            records = [tournament.record for tournament in core.catalog.list_unfinished()]
            codes = {record.id: record.code for record in records if record.code}
            defaults = replace(self._get_inherited_options(), seed=None)
            lobbies = {
                each.id: Lobby(
                    each.number, get_stored_options(each.record), len([*each.roster.iter_joined()])
                )
                for each in core.catalog.list_unfinished()
                if each.record.state == "open"
            }
            return HostInfo(core.factory.hosted, defaults, codes, lobbies)

    def preview_settings(self, changes: dict[str, Any]) -> TournamentSettings:
        """Return the settings that `open_tournament` would give for `changes`."""
        with self._core.lock:
            return self._get_inherited_options().derive(changes).resolve_settings()

    def feature_tournament(self, key: str) -> TournamentDetail:
        """Put a tournament on the home page."""
        with self._core.lock:
            tournament = self._core.catalog.find(key)
            if tournament.record.practice:
                raise Refusal("wrong_state", "a practice table cannot be featured")
            tournament.update_record(featured_at=get_timestamp())
            return describe_tournament(self._core, tournament)

    def count_ungraded_rounds(self) -> int:
        with self._core.lock:
            return self._core.grading.count_backlog()

    def _get_inherited_options(self) -> TournamentOptions:
        """The launch's timetable and qualifiers belong to the launch's own tournament."""
        options = self._core.factory.get_default_options()
        return replace(options, top=None, from_=None, start_at=None, end_at=None)

    def open_tournament(self, changes: dict[str, Any]) -> TournamentDetail:
        """Open a tournament with the launch's options and `changes`, whose keys are as in JSON."""
        core = self._core
        with core.lock:
            options = self._get_inherited_options().derive(changes)
            return describe_tournament(core, core.factory.open_tournament(options))

    def edit_tournament(self, key: str, changes: dict[str, Any]) -> TournamentDetail:
        """Change options before the start. `changes` has keys as in JSON."""
        core = self._core
        with core.lock:
            tournament = core.catalog.find(key)
            options = get_stored_options(tournament.record).derive(changes)
            if options.bots:
                raise Refusal("bad_settings", "bots cannot be edited: add or remove them instead")
            edited = edit_tournament(core.catalog, core.factory, tournament, options)
            return describe_tournament(core, edited)

    def reinstate_player(self, key: str, name: str) -> TournamentDetail:
        """Bring back a player who went out of a `table` tournament as idle."""

        def reinstate(tournament: Tournament) -> None:
            seat = tournament.get_seat(tournament.roster.find_by_name(name))
            if tournament.record.state == "finished":
                raise Refusal("wrong_state", "the tournament is over, so its standings are final")
            batch = StepBatch()
            batch.reinstate_player(seat)
            tournament.commit_steps(batch)

        return self._manage(key, reinstate)

    def change_state(self, key: str, transition: Transition) -> TournamentDetail:
        return self._manage(key, lambda tournament: tournament.change_state(transition))

    def add_house_bots(self, key: str, names: Sequence[HouseBotName]) -> TournamentDetail:
        factory = self._core.factory
        return self._manage(key, lambda tournament: factory.add_house_bots(tournament, names))

    def remove_player(self, key: str, name: str) -> TournamentDetail:
        return self._manage(key, lambda each: each.remove_entrant(each.roster.find_by_name(name)))

    def start_current(self, has_token: bool) -> None:
        """The classic `/start`. Without the token, a protected tournament is `host_only`."""
        if has_token:
            self.change_state("current", "start")
            return
        with self._core.lock:
            self._get_unprotected_current().change_state("start")

    def reset_current(self, has_token: bool) -> None:
        """The classic `/reset`: end the current tournament, keep its record, and open another."""
        core = self._core
        with core.lock:
            current = core.catalog.get_current() if has_token else self._get_unprotected_current()
            if current.record.state != "finished":
                current.change_state("end")
            opened = core.factory.open_default()
            opened.update_record(host_managed=has_token, featured_at=get_timestamp())

    def _get_unprotected_current(self) -> Tournament:
        tournament = self._core.catalog.get_current()
        if self._core.is_protected(tournament):
            raise Refusal("host_only", "this tournament needs the host token")
        return tournament

    def _manage(self, key: str, act: Callable[[Tournament], object]) -> TournamentDetail:
        """Apply a host action, and record that the host token has acted on the tournament."""
        core = self._core
        with core.lock:
            tournament = core.catalog.find(key)
            context, was_managed = tournament.context, tournament.record.host_managed
            context.record = replace(context.record, host_managed=True)  # Stored with the action.
            try:
                act(tournament)
            except Refusal:
                context.record = replace(context.record, host_managed=was_managed)
                raise
            if not was_managed:
                with suppress(JournalError):  # Not every action writes the tournament's record.
                    tournament.update_record()
            return describe_tournament(core, tournament)
