import csv
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from harness.command import DEALER, create_environment
from tests.bots.support import write_bot


def test_with_no_bot_the_starter_plays_beside_basic_or_the_user_is_told_to_write_one(run_command):
    assert "write one with `dealer init`" in run_command("arena", status=1).err
    run_command("init")
    report = run_command("arena", "--rounds", 300, "--seed", 1, "--jobs", 1).out
    assert report.startswith("challenge rules, 300 rounds each, seed 1\n")
    assert re.search(r"^2 +bot +(?:[+-][\d.]+ ± [\d.]+ +){4}[\d,.]+ +0$", report, re.MULTILINE)
    assert "basic is really ahead of bot: +" in report
    assert re.search(r"^hard 10 v \d +hit +double +\d+ +[\d.]+$", report, re.MULTILINE)
    assert "dealer bot bot.py --practice" in report


def test_json_stays_clean_when_a_bot_prints_and_names_stay_text(run_command):
    bot = write_bot("[bold]b.py", "print('thinking')")
    options = "--no-grade", "--rounds", 3, "--jobs", 1, "--chips", 50, "--min-wager", 10
    output = run_command("arena", bot, *options, "--json")
    (row,) = json.loads(output.out)
    assert (row["name"], row["rounds"], row["wagered"], row["skill"]) == ("[bold]b", 3, 30, None)
    assert row["chips"] == 50 + row["won"]
    assert output.err.startswith("thinking\n")
    report = run_command("arena", bot, "mimic", *options).out
    assert "[bold]b" in report
    assert "too close to call" in report


def test_a_bot_error_comes_with_a_command_that_repeats_it(run_command):
    Path("my rules.toml").write_text("decks = 2")
    bot = write_bot("my bot.py", "assert random.random() > 0.00003", "import random")
    options = "--rules", "my rules.toml", "--chips", 500, "--length", 1200, "--rounds", "1e5"
    first = run_command(
        "arena", bot, *options, "--seed", 3, "--no-grade", "--jobs", 1, status=1
    ).err
    assert first.startswith("dealer: my bot raised AssertionError\n  Round ")
    again = shlex.split(first.split("To repeat it: dealer ")[1])
    assert again[again.index("--seed") + 1].startswith("3/")
    assert run_command(*again, status=1).err == first


def test_a_bot_that_fails_has_a_row_in_json_and_in_csv(run_command):
    late = write_bot("=late.py", "assert view.round < 9")
    options = "--rounds", 10, "--no-grade", "--jobs", 1, "--json", "--csv", "rows.csv"
    first, second = json.loads(run_command("arena", late, "mimic", *options, status=1).out)
    assert (first["name"], first["error"], first.keys()) == ("mimic", None, second.keys())
    assert (second["name"], second["error"]) == ("=late", "raised AssertionError")
    with Path("rows.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["rank"], row["name"], row["error"]) for row in csv.DictReader(file)]
    assert rows == [("1", "mimic", ""), ("", "'=late", "raised AssertionError")]
    assert "cannot write" in run_command("arena", "mimic", "--csv", "no/such.csv", status=1).err


def test_a_mistakes_command_replays_it_and_with_debug_stops_there(run_command):
    write_bot("bot.py")
    options = "--rounds", 20, "--length", 10, "--seed", 1, "--jobs", 1, "--json"
    mistake = json.loads(run_command("arena", "bot.py", *options).out)[0]["mistakes"][0]
    argv = shlex.split(mistake["replay"])[1:]
    hand = f"{' '.join(mistake['cards'])} v {mistake['up']}"
    assert f"{hand}: {mistake['action']}, gave up " in run_command(*argv).out
    debugged = subprocess.run(
        [*DEALER, *argv, "--debug"],
        input="p 'round', view.round\nc\nc\n",
        capture_output=True,
        text=True,
        env=create_environment(PYTHONHASHSEED="random"),
    )
    assert f"(Pdb) ('round', {argv[-1]})" in debugged.stdout and hand in debugged.stdout


def test_the_command_that_repeats_a_breakpoint_in_a_league_opens_the_debugger(run_command):
    write_bot("bot.py", "if view.round == 2 and not view.hands: breakpoint()")
    options = "--format", "league", "--matches", 2, "--rounds", 2, "--jobs", 1
    failure = run_command("arena", "bot.py", "mimic", *options, status=1).err
    argv = shlex.split(failure.split("To repeat it: dealer ")[1])
    debugged = subprocess.run(
        [*DEALER, *argv], input="p view.rounds * 21\nc\n", capture_output=True, text=True
    )
    assert (debugged.returncode, "(Pdb) 42" in debugged.stdout) == (0, True)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("mimic --matches 5", "--matches has no effect with --format table"),
        ("mimic random --format league --length 5", "--length has no effect with --format league"),
        ("mimic --format league", "a league needs at least two bots"),
        ("mimic --no-grade --replay 1001", "replay must be a whole number from 1 to 1,000"),
        ("stdio:nothing", "names no program"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(run_command, args, message):
    assert message in run_command("arena", *args.split(), status=1).err
