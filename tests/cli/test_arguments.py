"""No argument is silently reinterpreted or dropped, and choices are case-insensitive."""

import json
from pathlib import Path

import pytest

from harness.command import DEALER

STUDY = ("study", "--rounds", 100, "--seed", 1)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("study --rounds 9 --seed 1 --seed=2", "--seed is given 2 times"),
        ("advise 6 5 6 --rules vegas --rules challenge", "--rules is given 2 times"),
        ("arena mimic --rounds 1 --grade --no-grade", "--grade/--no-grade is given 2 times"),
        ("host new --url : --bots basic --bots mimic", "--bots is given 2 times"),
        ("host standings --url : --csv --json", "--csv and --json conflict"),
        ("chart --format csv --json", "--format and --json conflict"),
    ],
)
def test_repeated_and_conflicting_options_are_refused(run_command, line, expected):
    assert expected in run_command(*line.split(), status=2).err


def test_jobs_are_refused_with_a_cluster(run_command):
    error = run_command(*STUDY, "--jobs", 1, "--cluster", "invalid://", status=1).err
    assert "--jobs has no effect with --cluster" in error


def test_an_output_flag_overrides_a_variable(run_command, monkeypatch):
    monkeypatch.setenv("DEALER_JSON", "1")
    assert run_command("chart", "--format", "CSV").out.splitlines()[1].startswith("hard")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("max-wager = 10\nmax_wager = 20", "'max-wager' and 'max_wager' are the same key"),
        ('seed = ["a", "b"]', "seed: expected one value"),
        ("seed = 1.10", "seed: expected a string in quotes"),
        ("[seed]\na = 1", "seed: expected a string in quotes"),
        ("[rules]", "the rules are empty"),
    ],
)
def test_an_ambiguous_config_file_is_refused(run_command, text, expected):
    Path("options.toml").write_text(text)
    command = ("arena", "mimic", "--rounds", 1, "--no-grade", "--config", "options.toml")
    assert expected in run_command(*command, status=1).err


@pytest.mark.parametrize("text", ["", "\ufeff# decks = 6\n"])
def test_an_empty_rules_file_is_refused(run_command, text):
    Path("rules.toml").write_text(text, encoding="utf-8")
    assert "rules are empty" in run_command("chart", "--rules", "rules.toml", status=1).err


@pytest.mark.parametrize("line", ["rust", "c++", "bot.rs", "node --language shell"])
def test_init_refuses_a_language_that_it_would_not_write(run_command, line):
    error = run_command("init", *line.split(), status=1).err
    assert ("--language" if "--language" in line else "python, node, shell") in error
    assert list(Path().iterdir()) == []


def test_init_takes_a_language_in_any_case(run_command):
    run_command("init", "Node")
    run_command("init", "--language", "SHELL")
    assert sorted(map(str, Path().iterdir())) == ["bot.mjs", "bot.sh"]


def test_tournament_choices_are_case_insensitive(serve, tmp_path):
    (tmp_path / "event.toml").write_text('rank_by = "SKILL"\n[rules]\nsurrender = "None"')
    server = serve("--config", tmp_path / "event.toml", DEALER_BOTS="Mimic,RANDOM")
    result = server.dealer("host", "add", "MIMIC", "--tournament", "Current", "--json")
    summary = json.loads(result.stdout)
    assert summary["entrants"] == 3
    assert summary["settings"]["rankBy"] == "skill"
    assert summary["settings"]["rules"]["surrender"] == "none"


@pytest.mark.parametrize(
    ("command", "choices"),
    [
        ((*STUDY, "--ramp", "1,2", "--strategy"), "Hi-Lo"),
        ((*STUDY, "--strategy", "mimic", "--rules"), "Vegas-H17"),
        (("arena", "--rounds", 2, "--seed", 1, "--no-grade"), "MIMIC"),
    ],
)
def test_built_in_names_are_case_insensitive(run_command, command, choices):
    expected = run_command(*command, choices.lower(), "--json").out
    assert run_command(*command, choices, "--json").out == expected


@pytest.mark.parametrize(
    ("line", "expected_flags"),
    [("6 5 6", ["-D"]), ("T T 6", ["-X"]), ("-D 6 5 6", []), ("6 2 4 5", []), ("6 T T", [])],
)
def test_an_explanation_names_the_flags_that_allow_a_better_move(run_command, line, expected_flags):
    lines = run_command("advise", *line.split(), "--explain").out.splitlines()
    assert [text.split()[0] for text in lines if "allow a better move" in text] == expected_flags


@pytest.mark.parametrize("command", [("serve",), ("demo", "--no-browser", "--bots", "mimic")])
def test_the_port_variable_of_a_kubernetes_service_is_ignored(serve, command):
    variables = dict.fromkeys(["DEALER_PORT", "DEALER_PORT_5000_TCP"], "tcp://127.0.0.1:5000")
    server = serve(command=(*DEALER, *command), DEALER_SERVICE_HOST="127.0.0.1", **variables)
    assert server.port != 5000
    assert server.request("GET", "/healthz").ok
