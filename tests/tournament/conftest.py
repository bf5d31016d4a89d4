import time
from contextlib import closing
from unittest.mock import patch

import pytest

from dealer.game.moves import Move
from dealer.tournament.options import TournamentOptions
from dealer.tournament.service import TournamentService


class ServiceDriver:
    """The service on a real journal, with a clock that the test advances.

    It holds the service's lock, so background tasks run only while a test waits.
    """

    def __init__(self, path, monkeypatch):
        self.path, self.now, self.service, self.tokens = path, time.monotonic(), None, {}
        monkeypatch.setattr(time, "monotonic", lambda: self.now)

    def launch(self, *names, hosted=False, resume=False, contest=None, **options):
        """Launch or relaunch. With `names`, those players join and the tournament starts."""
        self.close()
        defaults = TournamentOptions(**options)
        self.service = TournamentService(
            self.path, defaults, hosted=hosted, resume=resume, contest=contest
        )
        self.core = self.service.host._core
        self.core.lock.acquire()
        if names:
            self.join(*names)
            self.change_state("start")
        return self

    def close(self):
        if self.service:
            with patch("time.sleep"):
                self.service.close()
            self.core.lock.release()
        self.service = None

    @property
    def current(self):
        return self.service.spectators.get_summary("current")

    def join(self, *names):
        tickets = [self.service.players.join("current", name, None) for name in names]
        self.tokens |= {ticket.name: ticket.token for ticket in tickets}
        return tickets[-1]

    def change_state(self, transition):
        self.service.host.change_state("current", transition)

    def remove(self, name):
        self.service.host.remove_player("current", name)

    def get_key(self, name):
        return self.service.players.authenticate(self.tokens[name])

    def get_view(self, name):
        return self.service.players.wait_for_turn(self.get_key(name), 0)

    def get_standings(self):
        return self.service.spectators.get_standings("current").standings

    def read_export(self, key="current", timeout=120):
        return b"".join(self.service.spectators.open_export(key, timeout)).decode().splitlines()

    def wait_for_grades(self):
        tournament = self.core.catalog.get_current()
        tournament.grades_changed.wait_for(lambda: tournament.is_graded)

    def play(self, name, *moves):
        """A number is a wager, and a word an action."""
        for move in moves:
            move = Move.wager(move) if isinstance(move, int) else Move(move)
            turn = self.get_view(name).turn
            self.service.players.play_turn(self.get_key(name), turn, move, 0, pytest.fail)

    def advance_clock(self, seconds, stall_seconds=0):
        self.now += seconds
        self.core.monitor.tick(self.now, stall_seconds)


@pytest.fixture
def driver(tmp_path, monkeypatch):
    with closing(ServiceDriver(tmp_path / "journal.sqlite", monkeypatch)) as driver:
        yield driver
