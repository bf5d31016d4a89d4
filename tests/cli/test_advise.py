import json

import pytest

from dealer.cli import main
from harness.command import run_dealer


@pytest.fixture
def run_advise(capsys):
    def run(arguments):
        with pytest.raises(SystemExit) as exit_info:
            main(["advise", *arguments.split()])
        return exit_info.value.code or 0, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("arguments", "expected_move"),
    [
        ("A 8 8", "Split"),
        ("-X A 8 8", "Surrender"),
        ("8 8 2", "Hit"),
        ("-D 8 8 2", "Double"),
        ("-XD 6 A 7", "Double"),
        ("-XD 6 6 6", "Split"),
        ("-XD A A A A", "Hit"),
        ("10 10 9", "Stand"),
        ("10 10 6 --seen 5,5,5,4,4,4 --seen K", "Stand"),
        ("-D 6C as 7H", "Double"),
        ("--double --surrender k q 6", "Surrender"),
        ("-D 6 2 4 5", "Hit"),
        ("t a j", "Stand"),
        ("--rules challenge 6 8 8", "Stand"),
        ("10 10 6", "Hit"),
        ("10 10 6 --seen 5,5,4,4", "Stand"),
    ],
)
def test_advice_is_one_word(run_advise, arguments, expected_move):
    assert run_advise(arguments) == (0, f"{expected_move}\n", "")


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("6 K Q 5", "bust at 25"),
        ("6 K 11", "unknown card '11'"),
        ("6 K 5 --seen 5,Z", "unknown card 'Z'"),
        ("6 K", "at least two cards"),
        ("--rules challenge A A A --seen A,A", "5 cards of value A"),
    ],
)
def test_an_error_is_one_line(run_advise, arguments, expected_message):
    status, stdout, stderr = run_advise(arguments)
    assert (status, stdout, stderr.count("\n")) == (1, "", 1)
    assert expected_message in stderr


def test_the_explanation_has_the_numbers_of_the_json(run_advise):
    report = json.loads(run_advise("-X A 8 8 --json")[1])
    lines = run_advise("-X A 8 8 --explain")[1].splitlines()
    assert [line.split() for line in lines[1:5]] == [
        [move.capitalize(), f"{value:+.4f}"] for move, value in report["values"].items()
    ]
    assert lines[5:] == [report["reason"], "Insurance is worth -0.0340: decline it."]


def test_the_real_command_prints_nothing_else():
    process = run_dealer("advise", "A", "8", "8")
    assert (process.returncode, process.stdout, process.stderr) == (0, "Split\n", "")
