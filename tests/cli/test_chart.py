import json

from click.testing import CliRunner

from dealer.cli import dealer
from harness.command import ROOT


def run_chart(*args, **env):
    result = CliRunner().invoke(dealer, ["chart", *args], env=env, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_the_derived_chart_is_the_reference_one():
    assert run_chart("--format", "csv") == (ROOT / "tests/data/chart_vegas_h17.csv").read_text()


def test_one_up_card_merges_rows_that_agree():
    assert run_chart("--up", "k", "--format", "csv").splitlines()[:7] == [
        "hand,10",
        "hard 4-10,H",
        "hard 11,DH",
        "hard 12-14,H",
        "hard 15-16,XH",
        "hard 17-21,S",
        "soft 12-18,H",
    ]
    assert "hard 15-16 Surrender, else hit" in " ".join(run_chart("--up", "10").split())
    span = json.loads(run_chart("--up", "10", "--json"))[3]
    assert span == {"label": "hard 15-16", "cell": "XH", "rows": ["hard 15", "hard 16"]}


def test_the_table_is_coloured_only_for_a_terminal():
    plain = run_chart(FORCE_COLOR=None)
    assert "hard 16 S S S S S H H XH XH XH" in " ".join(plain.split())
    assert "\x1b" not in plain
    assert "\x1b[97;41m XH" in run_chart(FORCE_COLOR="1", TERM="xterm", NO_COLOR=None)


def test_other_rules_give_another_chart():
    assert json.loads(run_chart("--rules", "challenge", "--json"))["hard 5"]["A"] == "XH"


def test_indices_are_listed_most_valuable_first():
    options = ("--rules", "vegas", "--indices", "--top", "2")
    assert "insurance A insure >= +3" in " ".join(run_chart(*options).split())
    plays = json.loads(run_chart(*options, "--json"))
    assert [(play["hand"], play["index"]) for play in plays] == [("insurance", 3), ("hard 16", 0)]


def test_output_writes_utf_8_in_the_format_of_its_suffix(tmp_path):
    assert run_chart("--output", str(tmp_path / "a.csv")) == ""
    assert (tmp_path / "a.csv").read_text("utf-8") == run_chart("--format", "csv")
    run_chart("--output", str(tmp_path / "a.txt"), FORCE_COLOR="1")
    assert (tmp_path / "a.txt").read_text("utf-8") == run_chart(FORCE_COLOR=None)
