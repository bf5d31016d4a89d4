"""Damaged derived data is rebuilt, and each failure's cause is logged."""

import sqlite3
from contextlib import closing

import psutil
import pytest

from harness.server import CURRENT, wait_until


def play_rounds(server, tokens, round_count):
    """`good` stands on every hand, and `bad` hits until it busts."""
    path = f"/v1/tournaments/{server.get(CURRENT)['id']}/tables/1"
    while (table := server.get(path))["round"] <= round_count and (actor := table["actor"]):
        view = server.get("/v1/turn", tokens[actor])
        action = "wager" if "wager" in view["legal"] else "stand" if actor == "good" else "hit"
        server.post("/v1/turn?wait=0", tokens[actor], turn=view["turn"], action=action, amount=5)


def start_tournament(server):
    server.host("new", rounds=8, timeout=0, rankBy="skill", seed="recovery")
    tokens = {name: server.join(name) for name in ("bad", "good")}
    server.host("start")
    return tokens


def execute_sql(path, sql):
    with closing(sqlite3.connect(path, autocommit=True)) as db:
        db.execute(sql)


def delete_grades(path):
    for file in path.parent.glob(f"{path.name}*"):
        file.unlink()


def overwrite_pages(path):
    execute_sql(path, "PRAGMA wal_checkpoint(TRUNCATE)")
    with path.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 8192)


def change_digits(path):
    execute_sql(path, "PRAGMA wal_checkpoint(TRUNCATE)")
    path.write_bytes(path.read_bytes().replace(b'":-', b'":1'))


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("damage", [delete_grades, overwrite_pages, change_digits])
def test_damaged_grades_are_rebuilt(serve, damage, restart):
    server = serve()
    play_rounds(server, start_tournament(server), 8)
    expected = server.standings(graded=True)
    expected_record = server.get(f"{CURRENT}/players/bad")
    tokens = start_tournament(server)
    play_rounds(server, tokens, 4)
    server.standings(graded=True)
    if restart:
        server.kill()
    damage(server.directory / "journal.sqlite-grades")
    if restart:
        server.start("--resume")
    play_rounds(server, tokens, 8)
    assert server.standings(graded=True) == expected
    assert list(expected) == ["good", "bad"]
    wait_until(lambda: server.get("/v1/tournaments/2/players/bad")["graded"])
    assert server.get("/v1/tournaments/2/players/bad") == expected_record


def test_damage_to_a_second_unfinished_tournament_is_one_line(serve):
    server = serve("--hosted", "--bots", "mimic")
    server.join("ann")
    server.host("new")
    server.kill()
    journal = server.directory / "journal.sqlite"
    execute_sql(journal, "UPDATE checkpoints SET record = '{' WHERE tournament = 2")
    run = server.dealer("serve", "--port", 0, "--db", journal)
    assert (run.returncode > 0, run.stderr.count("\n")) == (True, 1)
    assert f"{journal} is damaged" in run.stderr


def test_grading_error_is_logged_and_delays_no_other_tournament(serve):
    server = serve("--timeout", 0)
    play_rounds(server, start_tournament(server), 2)
    server.kill()
    delete_grades(server.directory / "journal.sqlite-grades")
    execute_sql(
        server.directory / "journal.sqlite", "UPDATE rounds SET content = x'00' WHERE round = 1"
    )
    server.start("--resume")
    play_rounds(server, start_tournament(server), 8)
    assert wait_until(lambda: server.get("/v1/tournaments/3/standings")["graded"], 30)
    assert "Grading of tournament 2 failed" in server.log
    assert not server.get("/v1/tournaments/2/standings")["graded"]


def test_killed_processes_are_logged_and_replaced(serve):
    server = serve()
    assert "best" in server.get("/v1/advice?up=6&hand=A,7")
    (worker,) = psutil.Process(server.process.pid).children()
    (solver,) = worker.children()
    solver.kill()
    assert wait_until(lambda: "best" in server.get("/v1/advice?up=6&hand=A,7"), 30)
    assert f"process {solver.pid} exited with status -9" in server.log
    worker.kill()
    assert wait_until(lambda: f"{worker.pid}) was sent SIGKILL" in server.log, 10)
