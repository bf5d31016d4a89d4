import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from itertools import chain

import pytest

from dealer.cli import main
from harness.command import DEALER, ROOT, create_environment

CHART = ROOT / "tests/data/chart_vegas_h17.csv"


@pytest.fixture
def run_study(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in os.environ.keys() - create_environment().keys():
        monkeypatch.delenv(name)

    def run(*args, status=0):
        defaults = {"--rounds": "1,000", "--seed": "1"}
        defaults = {flag: value for flag, value in defaults.items() if flag not in args}
        with pytest.raises(SystemExit) as exit:
            main(["study", *chain(*defaults.items()), *map(str, args)])
        output = capsys.readouterr()
        assert (exit.value.code or 0) == status, output.err
        return output.err if status else output.out

    return run


def test_by_default_the_built_in_strategies_are_compared(run_study):
    output = run_study()
    assert output.startswith("vegas rules, 6 decks, 75% dealt, 1,000 rounds each, seed 1")
    named = re.findall(r"^(\S+) +[+-][\d.]+% ± [\d.]+% ", output, re.MULTILINE)
    assert named == ["mimic", "hit-stand", "doubles", "soft", "basic", "hi-lo"]


def test_lists_are_swept_and_json_has_a_result_for_each(run_study):
    sweep = ["--decks", "1", "--decks", "2", "--penetration", "50%, 3/4", "--json"]
    results = json.loads(run_study("--strategy", "mimic", *sweep))
    assert [(r["decks"], r["penetration"]) for r in results] == [
        (1, 0.5),
        (1, 0.75),
        (2, 0.5),
        (2, 0.75),
    ]
    assert list(results[0])[:4] == ["strategy", "rounds", "edge", "stderr"]


def test_the_ramp_sets_the_wager_at_each_true_count(run_study):
    output = run_study("--strategy", "hi-lo", "--ramp", "2,5,9", "--by-count")
    wagers = dict(re.findall(r"^ +([+-]\d) +[\d.]+% +(\d+) ", output, re.MULTILINE))
    assert [wagers[count] for count in ("-1", "+0", "+1", "+2", "+3")] == list("22599")


def test_sessions_are_shown_written_and_plotted_and_a_charts_name_stays_text(run_study, tmp_path):
    name = "=[red]$x^$"
    shutil.copy(CHART, f"{name}.csv")
    files = ["--csv", "out.csv", "--plot", "out.svg"]
    output = run_study("--strategy", f"{name}.csv", "--sessions", "20", "--bankroll", "1", *files)
    assert "Sessions of 1,000 rounds, in units, with a bankroll of 1" in output
    assert name in output
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["strategy"], row["rounds"], row["session_count"]) == (f"'{name}", "20000", "20")
    assert float(row["session_risk_of_ruin"]) > 0.8
    assert f"{name}: ruin" in (tmp_path / "out.svg").read_text()


def test_options_come_from_a_config_file(run_study, tmp_path):
    (tmp_path / "s.toml").write_text('strategy = ["hi-lo"]\ndecks = [6]\nramp = [3]\njson = true')
    (result,) = json.loads(run_study("--config", "s.toml"))
    assert (result["strategy"], result["average_wager"]) == ("hi-lo", 3)


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        ("--strategy nope", 1, "neither a strategy nor a file"),
        ("--strategy .", 1, "cannot read"),
        ("--rounds 1,5", 2, "not a whole number"),
        ("--rounds nan", 2, "not a whole number"),
        ("--decks 1,,2", 2, "not a list such as 1,2,6"),
        ("--penetration 1/0", 2, "not a list"),
        ("--penetration 75", 1, "penetration must be between 0 and 1"),
        ("--strategy basic --bankroll 50", 1, "no effect without --sessions"),
        ("--spread 1-8", 1, "no effect without --optimal-ramp"),
        ("--optimal-ramp --spread 8-1", 1, "two rising wagers"),
        ("--ramp 0,0", 1, "sits every round out"),
        ("--ramp 1,11:5", 1, "beyond the counts of hi-lo"),
        ("--count hilo2", 1, "unknown count"),
        ("--indices best", 1, "indices must be derived, none or a file"),
        ("--rounds 1e13 --plot out.txt", 1, "end its name in .png"),
        ("--rounds 1e13 --csv nowhere/out.csv", 1, "there is no directory"),
        ("--csv rules.toml", 1, "a file of its own"),
        ("--csv out.png --plot out.png", 1, "a file of its own"),
    ],
)
def test_an_invalid_argument_is_one_line_before_any_round_is_played(
    run_study, args, status, message
):
    (line,) = run_study(*args.split(), status=status).splitlines()
    assert message in line


def test_results_replace_older_results_and_never_a_chart(run_study, tmp_path):
    mine = tmp_path / "mine.csv"
    for _ in range(2):
        run_study("--strategy", "mimic", "--csv", mine)
    mine.write_text(unfinished := CHART.read_text()[:200])
    assert "is a chart" in run_study("--csv", mine, status=1)
    assert mine.read_text() == unfinished
    assert "as CSV" in run_study("--strategy", mine.rename("mine.xlsx"), status=1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_gives_the_results_so_far():
    screen, terminal = os.openpty()
    args = [*DEALER, "study", "--strategy", "mimic", "--rounds", "1e12", "--jobs", "1", "--json"]
    env = create_environment(TERM="xterm", COLUMNS=100)
    with subprocess.Popen(args, stdout=subprocess.PIPE, stderr=terminal, env=env) as process:
        os.close(terminal)
        shown = b""
        while b",000,000 rounds" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"results so far" not in shown:
            shown += os.read(screen, 4096)
        (result,) = json.loads(process.stdout.read())
    os.close(screen)
    assert process.returncode == 130
    assert 0 < result["rounds"] < 10**12


def test_repeated_options_are_compared_and_named_in_every_output(run_study, tmp_path):
    (tmp_path / "shallow.toml").write_text("penetration = 0.3")
    options = "--count hi-lo --count ko --ramp 1,2 --ramp=-1:0,3 --rules vegas --rules shallow.toml"
    output = run_study(*options.split(), "--csv", "out.csv", "--plot", "out.svg")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 8
    assert [rows[-1][key] for key in ("count", "ramp", "rules_name")] == [
        "ko",
        "'-1:0,3",
        "shallow",
    ]
    assert len(re.findall(r"^basic +ko +-1:0,3 +shallow ", output, re.MULTILINE)) == 4
    assert "basic, ko count, -1:0,3 ramp, shallow" in (tmp_path / "out.svg").read_text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ramp = [1, 2, 4]", [("hi-lo", "1,2,4", "vegas")]),
        ('ramp = [[1, 2], "0,1"]', [("hi-lo", "1,2", "vegas"), ("hi-lo", "0,1", "vegas")]),
        ("ramp = 2\ncount = [-1, 1, 1, 1, 1, 1, 1, 0, 0, -1]", [("ko", "2", "vegas")]),
        ("ramp = [2]\n[rules]\ndecks = 1", [("hi-lo", "2", "challenge")]),
    ],
)
def test_an_array_of_numbers_in_a_config_file_is_one_value(run_study, tmp_path, text, expected):
    (tmp_path / "s.toml").write_text(f'strategy = "basic"\njson = true\n{text}')
    results = json.loads(run_study("--config", "s.toml"))
    assert [(r["count"], r["ramp"], r["rules_name"]) for r in results] == expected


@pytest.mark.parametrize("name", ["plays.csv", "plays.json"])
def test_the_indices_that_chart_writes_play_as_derived_ones(run_study, name):
    with pytest.raises(SystemExit):
        main(["chart", "--rules", "vegas", "--indices", "--output", name])
    options = ["--indices", f"derived,{name}", "--rounds", "1e5", "--json"]
    derived, from_file = json.loads(run_study(*options))
    assert from_file == derived | {"indices": "plays"}
    assert "for the count hi-lo, not ko" in run_study("--indices", name, "--count", "ko", status=1)
