"""The tasks that play house bots. Each plays all of one tournament's bots of one kind."""

import logging
import threading
import time
from contextlib import suppress
from weakref import WeakSet

from dealer.bots.house import HouseBotName, Solve, house_bot
from dealer.errors import Refusal
from dealer.execution.runtime import Runtime
from dealer.tournament import turns
from dealer.tournament.match import PlayerSession
from dealer.tournament.steps import StepBatch
from dealer.tournament.tournament import Tournament

log = logging.getLogger(__name__)

BATCH_SIZE = 32
RETRY_SECONDS = 0.2


class HouseBotRunner:
    """Decides outside the lock, as a client does, so that a slow bot delays only its own tables."""

    def __init__(
        self, lock: threading.RLock, runtime: Runtime, solve: Solve, solve_for_practice: Solve
    ) -> None:
        self._lock = lock
        self._runtime = runtime
        self._solve = solve
        self._solve_for_practice = solve_for_practice
        self._served: WeakSet[PlayerSession] = WeakSet()

    def start_tasks(self, tournament: Tournament) -> None:
        """Start a task for each kind of house bot in the tournament that has none."""
        for name, session in tournament.roster.house_sessions.items():
            if session not in self._served and tournament.record.state != "finished":
                self._served.add(session)
                arguments = tournament, name, session
                threading.Thread(target=self._play, args=arguments, daemon=True).start()

    def _play(self, tournament: Tournament, name: HouseBotName, session: PlayerSession) -> None:
        """On a hosted server, the bots of a practice table play as background work."""
        is_background = tournament.record.practice and tournament.record.hosted
        decide = house_bot(name, self._solve_for_practice if is_background else self._solve)
        while True:
            with self._lock:
                if session.is_closed or tournament.record.state == "finished":
                    return
                now = time.monotonic()
                if not (seats := turns.list_open_turns(session, BATCH_SIZE)):
                    turns.wait_for_any_turn(session, now + turns.MAX_WAIT, now)
                    continue
                views = [seat.create_view(time.monotonic()) for seat in seats]
            if is_background:
                self._runtime.defer("practice")
            try:
                moves = [decide(view) for view in views]
                with self._lock:
                    batch = StepBatch()
                    for seat, view, move in zip(seats, views, moves, strict=True):
                        with suppress(Refusal):  # A pause or a removal came in between.
                            turns.stage_turn(batch, seat, view.turn, move)
                    if not session.is_closed:
                        tournament.commit_steps(batch)
                time.sleep(0 if batch.originals else RETRY_SECONDS)
            except Refusal:  # The journal or the solver failed, and logged the cause.
                time.sleep(RETRY_SECONDS)
            except Exception:
                log.exception("House bot %s failed in %s, and will retry", name, tournament)
                time.sleep(turns.MAX_WAIT)
