"""What every released format stored still opens whole."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from msgspec.json import encode

from dealer.errors import DealerError
from dealer.storage.schema import FORMAT
from dealer.tournament.audit import verify_export
from harness.command import ROOT
from harness.server import wait_until

DATA = ROOT / "tests/data"
KILL_AT_STATEMENT = """
import os, sys
from pathlib import Path
from dealer.storage import database, journal

def connect(*args, real_connect=database.connect, **kwargs):
    def count_statement(sql):
        statements.append(sql)
        if len(statements) == int(sys.argv[2]):
            os.kill(os.getpid(), 9)

    db = real_connect(*args, **kwargs)
    db.execute("PRAGMA cache_size = 1")  # So that uncommitted pages reach the file.
    db.set_trace_callback(count_statement)
    return db

statements = []
database.connect = connect
journal.Journal(Path(sys.argv[1]))
"""


def select_fields(actual, expected):
    """Drop the fields that were added after `expected` was saved."""
    if isinstance(expected, dict):
        return {key: select_fields(actual[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [select_fields(*pair) for pair in zip(actual, expected, strict=True)]
    return actual


def check_fixture_opens_whole(driver, version):
    expected = json.loads((DATA / f"format-{version}/expected.json").read_text())
    players = driver.launch(resume=True).service.players
    for token, view in expected["views"].items():
        actual = players.wait_for_turn(players.authenticate(token), 0)
        assert select_fields(json.loads(encode(actual)), view) == view
    lines = driver.read_export(expected["finished"], timeout=0)
    saved = (DATA / f"format-{version}/export.jsonl").read_text().splitlines()
    assert lines[1:-1] == saved[1:-1]
    assert verify_export(lines).winner == verify_export(saved).winner
    return expected


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_saved_journal_opens_whole_and_its_hand_in_play_continues(driver, version):
    shutil.copy(DATA / f"format-{version}/journal.db", driver.path)
    views = check_fixture_opens_whole(driver, version)["views"]
    driver.tokens["actor"] = next(token for token in views if "stand" in views[token]["legal"])
    driver.play("actor", "stand")
    key = driver.service.players.get_status(driver.get_key("actor")).tournament
    driver.launch(resume=True).service.host.change_state(key, "end")
    assert verify_export(driver.read_export(key, timeout=0)).rounds >= 2


def test_saved_contest_opens_whole_and_its_final_continues(serve, tmp_path):
    directory = DATA / "format-2/contest"
    expected = json.loads((directory / "expected.json").read_text())
    server = serve("--db", shutil.copy(directory / "journal.db", tmp_path))
    rows = server.get("/v1/tournaments/2/standings")["standings"]
    assert select_fields(rows, expected["qualifying"]) == expected["qualifying"]
    for number, name in enumerate(("ladder.jsonl", "league.jsonl"), 1):
        saved = (directory / name).read_text().splitlines()
        assert server.request("GET", f"/v1/tournaments/{number}/export").text.splitlines() == saved
        assert verify_export(saved).rounds >= 6

    def play_turns(token, turns=()):
        moves = [
            {"match": view["match"], "turn": view["turn"], "action": view["legal"][0], "amount": 5}
            for view in turns
        ]
        return server.post("/v1/turns?wait=0", token, moves=moves, concurrency=2)["turns"]

    for token, turns in expected["turns"].items():
        assert select_fields(play_turns(token), turns) == turns
    while server.get("/v1/tournaments/3")["state"] != "finished":
        for token in expected["turns"]:
            play_turns(token, play_turns(token))
    assert verify_export(server.request("GET", "/v1/tournaments/3/export").iter_lines()).rounds == 8


@pytest.mark.parametrize("statement_count", [12, 40, 70])
def test_migration_survives_kill_9(driver, statement_count):
    shutil.copy(DATA / "format-1/journal.db", driver.path)
    command = [sys.executable, "-c", KILL_AT_STATEMENT, driver.path, str(statement_count)]
    assert subprocess.run(command, cwd=ROOT).returncode == -9
    check_fixture_opens_whole(driver, 1)


def test_failed_migration_leaves_format_1_intact(driver):
    shutil.copy(DATA / "format-1/journal.db", driver.path)
    with closing(sqlite3.connect(driver.path, autocommit=True)) as db:
        db.execute("UPDATE rounds SET record = '{' WHERE tournament = 2")
        before = list(db.iterdump())
    with pytest.raises(DealerError, match="is damaged"):
        driver.launch()
    with closing(sqlite3.connect(driver.path)) as db:
        assert list(db.iterdump()) == before


def test_journal_that_an_older_server_has_open_is_not_migrated(driver):
    shutil.copy(DATA / "format-1/journal.db", driver.path)
    with closing(sqlite3.connect(driver.path, autocommit=True)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("SELECT count(*) FROM rounds").fetchall()
        with pytest.raises(DealerError, match="another server is using"):
            driver.launch()


def test_four_seat_round_takes_under_400_bytes_of_the_file(serve):
    server = serve("--rounds", 1000, "--chips", 10**5, "--bots", "random,random,mimic,mimic")
    server.host("start")
    server.wait_for_end()
    server.process.terminate()
    path = server.env["DEALER_DB"]
    wait_until(lambda: server.process.poll() is not None)
    with closing(sqlite3.connect(path)) as db:
        (size,) = db.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        )
        assert db.execute("SELECT count(*) FROM rounds").fetchone() == (1000,)
    assert size[0] < 400 * 1000
