"""The `judge` function: starts every bot, and runs their contest to its end."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from dealer.bots.client import Client
from dealer.bots.processes import create_temporary_directory
from dealer.errors import DealerError
from dealer.execution.chunks import INTERRUPTED
from dealer.study.judge import contest as contests
from dealer.study.judge.sandbox import Sandbox
from dealer.study.judge.submissions import Submission
from dealer.study.judge.supervisor import MemorySnapshot
from dealer.study.judge.team import JudgedTeam
from dealer.study.private_server import HostClient, run_private_server
from dealer.study.progress import ProgressCallback
from dealer.study.rows import Row
from dealer.tournament.contest_plan import ContestPlan
from dealer.tournament.contest_standings import Contest
from dealer.tournament.standings import Standings

POLL_SECONDS = 0.25
RETRY_TIMEOUT = 30


class JudgeOptions(Struct, frozen=True, kw_only=True):
    use_sandbox: bool
    memory_mb: int
    concurrency: int
    port: int = 0
    export_path: Path | None = None


class Judgement(Struct, frozen=True):
    """`rows` are best first. `contest` is None if no bot could start."""

    rows: list[Row]
    contest: Contest | None = None
    standings: list[Standings] = []
    """Of each stage."""
    stopped: str | None = None


def run_judge(
    submissions: Sequence[Submission],
    plan: ContestPlan,
    options: JudgeOptions,
    on_start: Callable[[str], object] = lambda _: None,
    progress: ProgressCallback = lambda *_: None,
) -> Judgement:
    """Play `plan` among `submissions`. Ctrl-C ends the contest early, and returns its standings.

    Args:
        on_start: Called with the server's URL, once play begins.
        progress: Called with the finished and the total number of matches in the current stage.

    Raises:
        DealerError: `plan` is invalid, there is no sandbox, or the server fails.
    """
    contests.validate_plan(plan)
    with ExitStack() as stack:
        directory = stack.enter_context(create_temporary_directory("dealer-judge-"))
        hidden = [directory.parent, *{submission.path.parent for submission in submissions}]
        sandbox = Sandbox(options.memory_mb, hidden) if options.use_sandbox else None
        config = contests.create_server_options(plan, options.port)
        server = stack.enter_context(run_private_server(config, threading.Event()))
        teams = []
        for index, submission in enumerate(submissions):
            teams.append(JudgedTeam(submission, directory / str(index), sandbox, options.memory_mb))
            stack.callback(teams[-1].close)
        stack.enter_context(_watch_memory(teams))
        _start_bots(teams, plan)
        if not (players := [team for team in teams if not team.error]):
            return Judgement(contests.list_rows(None, [], teams))
        stopped = _play_contest(server, players, options.concurrency, on_start, progress)
        contest = server.get("/v1/contest", Contest)
        standings = contests.fetch_standings(server, contest)
        if options.export_path and not stopped:
            _save_exports(server, contest, options.export_path)
    return Judgement(contests.list_rows(contest, standings, teams), contest, standings, stopped)


@contextmanager
def _watch_memory(teams: Sequence[JudgedTeam]) -> Iterator[None]:
    stopped = threading.Event()

    def check_teams() -> None:
        while not stopped.wait(POLL_SECONDS):
            memory = MemorySnapshot()
            for team in teams:
                team.supervisor.check_memory(memory)

    threading.Thread(target=check_teams, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _start_bots(teams: Sequence[JudgedTeam], plan: ContestPlan) -> None:
    """Start one bot a core at a time, so that none times out because of the others."""
    stages = [stage.apply_changes({"top": None, "from": None}) for stage in plan.stages]
    settings = [stage.resolve_settings() for stage in stages]
    timeouts = [each.timeout for each in settings]
    timeout = max(timeouts) if all(timeouts) else 0
    pool = ThreadPoolExecutor(os.process_cpu_count())
    try:
        list(pool.map(lambda team: team.start_bot(settings[0], timeout, stages[0].seed), teams))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _play_contest(
    server: HostClient,
    teams: Sequence[JudgedTeam],
    concurrency: int,
    on_start: Callable[[str], object],
    progress: ProgressCallback,
) -> str | None:
    """Return once the contest is over and graded, or `INTERRUPTED` after Ctrl-C."""
    issued = server.call("POST", "/v1/teams", {"names": [team.name for team in teams]})["teams"]
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(len(teams)))
        cancelled = threading.Event()
        futures: list[Future[None]] = []
        for team, entry in zip(teams, issued, strict=True):
            client = Client(server.url, token=entry["token"], retry_timeout=RETRY_TIMEOUT)
            stack.enter_context(client)
            stack.callback(team.cancel)
            futures.append(pool.submit(_play_team, server, team, client, concurrency, cancelled))
        stack.callback(cancelled.set)
        try:
            server.start_tournament("/v1/tournaments/current")
            on_start(server.url)
            _wait_for_result(server, futures, progress)
        except KeyboardInterrupt:
            server.end_tournament("/v1/tournaments/current")
            return INTERRUPTED
    return None


def _play_team(
    server: HostClient,
    team: JudgedTeam,
    client: Client,
    concurrency: int,
    cancelled: threading.Event,
) -> None:
    """A team whose bot fails is removed, so that house bots play its remaining matches."""
    team.play_contest(client, concurrency, cancelled)
    if team.error:
        server.call("DELETE", f"/v1/teams/{quote(team.name, safe='')}")


def _wait_for_result(
    server: HostClient, futures: Sequence[Future[None]], progress: ProgressCallback
) -> None:
    while True:
        for future in futures:
            if future.done():
                future.result()
        contest = server.get("/v1/contest", Contest)
        progress(*contests.fetch_progress(server, contest))
        is_over = contest.finished or all(future.done() for future in futures)
        if is_over and _is_final(server, contest):
            return
        time.sleep(POLL_SECONDS)


def _is_final(server: HostClient, contest: Contest) -> bool:
    if any(stage.state not in ("finished", "pending") for stage in contest.stages):
        return False
    return all(stage.graded for stage in contests.fetch_standings(server, contest))


def list_export_paths(path: Path, stage_count: int) -> list[Path]:
    """Return the file of each stage's record: `path` itself, or numbered if there are several."""
    numbers = range(1, stage_count + 1)
    return [path.with_stem(f"{path.stem}-{n}") for n in numbers] if stage_count > 1 else [path]


def _save_exports(server: HostClient, contest: Contest, path: Path) -> None:
    paths = list_export_paths(path, len(contest.stages))
    for stage, stage_path in zip(contest.stages, paths, strict=True):
        if stage.tournament:
            content = server.download(f"/v1/tournaments/{stage.tournament}/export")
            try:
                stage_path.write_bytes(content)
            except OSError as error:
                raise DealerError(f"cannot write {stage_path}: {error.strerror}") from None
