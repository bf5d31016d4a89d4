"""The one owner of the server's state and its lock.

Routes, pages and commands call its parts, such as `service.host` and `service.players`, and get
immutable results. A refused call raises `Refusal` and changes nothing.
"""

from pathlib import Path

from dealer.tournament.contest_plan import ContestPlan
from dealer.tournament.options import TournamentOptions
from dealer.tournament.service.batched_turns import BatchedTurnService
from dealer.tournament.service.contests import ContestService
from dealer.tournament.service.core import ServiceCore
from dealer.tournament.service.host import HostService
from dealer.tournament.service.players import PlayerService
from dealer.tournament.service.spectators import SpectatorService
from dealer.tournament.service.teams import TeamService


class TournamentService:
    def __init__(
        self,
        journal_path: Path,
        defaults: TournamentOptions,
        *,
        hosted: bool,
        resume: bool,
        networked: bool = False,
        contest: ContestPlan | None = None,
    ) -> None:
        """Open the journal, apply the launch policy and start the background tasks.

        Args:
            journal_path: The journal, which is created if it does not exist.
            defaults: The options of tournaments that the server opens itself.
            hosted: Whether the launch asks for hosted mode. The journal may also require it.
            resume: Whether to open no new tournament if the journal has one.
            networked: Whether the server listens on an address other than loopback.
            contest: Stages to run, in place of a tournament from `defaults`.

        Raises:
            DealerError: The options are invalid, or the journal cannot be used.
        """
        core = ServiceCore(
            journal_path,
            defaults,
            hosted=hosted,
            resume=resume,
            networked=networked,
            contest=contest,
        )
        self.hosted = core.factory.hosted
        self.launch_notes = core.launch_notes
        self.host = HostService(core)
        self.players = PlayerService(core)
        self.spectators = SpectatorService(core)
        self.teams = TeamService(core)
        self.turns = BatchedTurnService(core)
        self.contests = ContestService(core)
        self.solve = core.solve_in_background
        self.runtime = core.runtime
        self.wait_until_durable = core.journal.wait_until_durable
        self.close = core.close
