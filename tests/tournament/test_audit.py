import json

import pytest

from dealer.errors import DealerError
from dealer.tournament.audit import verify_export
from harness.command import ROOT, run_dealer

EXPORT = ROOT / "tests/data/format-1/export.jsonl"


def get_first_round(lines):
    return next(line for line in lines if line.get("cards"))


def swap_card(lines):
    cards = get_first_round(lines)["cards"]
    cards[1] = "2C" if cards[1] != "2C" else "3C"


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (swap_card, r"line 2: table 1, round 1: cards\[1\] is '.C', but the replay gives"),
        (
            lambda lines: get_first_round(lines)["players"][0].update(net=99),
            r"players\[0\].net is 99",
        ),
        (lambda lines: get_first_round(lines)["steps"][0].update(amount=1), "wager at least 5"),
        (lambda lines: get_first_round(lines)["steps"].pop(), "do not finish the round"),
        (lambda lines: get_first_round(lines)["steps"][0].update(name="x"), "x has no seat"),
        (
            lambda lines: lines[0]["tournament"].update(seed="other"),
            "does not match the commitment",
        ),
        (lambda lines: lines[0].update(format=3), "newer format"),
        (
            lambda lines: lines[-1]["standings"][0].update(chips=9999),
            r"standings\[0\].chips is 9999",
        ),
        (lambda lines: lines[-1]["standings"][0].update(skill=-20.5195), r"standings\[0\].skill"),
        (lambda lines: lines[-1]["standings"].reverse(), r"standings\[0\].rank"),
        (lambda lines: lines.pop(1), "round 1 of table 1 should come here"),
        (lambda lines: lines.pop(), "cut short"),
        (lambda lines: lines.append(lines[1]), "then rounds, then standings"),
        (lambda lines: lines.insert(1, [1]), "line 2 is not a line of an export"),
    ],
)
def test_the_first_difference_is_named(tamper, message):
    lines = [json.loads(line) for line in EXPORT.read_text().splitlines()]
    tamper(lines)
    with pytest.raises(DealerError, match=message):
        verify_export(map(json.dumps, lines))


def test_an_export_saved_by_notepad_verifies_against_the_published_commitment(tmp_path):
    text, path = EXPORT.read_text(), tmp_path / "record.jsonl"
    path.write_text(text + "\n", encoding="utf-8-sig", newline="\r\n")
    published = json.loads(text.splitlines()[0])["tournament"]["commitment"]
    assert run_dealer("verify", path, "--commitment", published).stdout.startswith("Verified")
    for other in ("0" * 64, ""):
        wrong = run_dealer("verify", path, "--commitment", other)
        assert (wrong.returncode, wrong.stderr.count("\n")) == (1, 1)
    path.write_text(text, encoding="utf-16")
    assert "save it again as UTF-8" in run_dealer("verify", path).stderr


@pytest.fixture
def skill_export(driver):
    driver.launch("ann", "bob", rank_by="skill", rounds=12, seats=1, seed="audit")
    for _ in range(12):
        driver.play("ann", 5, "stand")
        driver.play("bob", 50, "surrender")
    return [json.loads(line) for line in driver.read_export()]


def test_forged_scores_pass_only_if_grading_is_skipped(skill_export):
    report = verify_export(map(json.dumps, skill_export))
    assert (report.grades, report.winner, report.ended_early) == ("regraded", "ann", False)
    footer = skill_export[-1]
    first, last = footer["standings"]
    last.update(rank=1, skill=9999, score=9999, scoreMargin=0, rankRange=[1, 1])
    first.update(rank=2, scoreMargin=0, rankRange=[2, 2])
    footer.update(standings=[last, first], winner="bob", tooCloseToCall=False)
    with pytest.raises(DealerError, match=r"standings\[0\].name is 'bob'"):
        verify_export(map(json.dumps, skill_export))
    assert verify_export(map(json.dumps, skill_export), regrade=False).grades == "skipped"
    footer["graded"] = False
    with pytest.raises(DealerError, match="not graded"):
        verify_export(map(json.dumps, skill_export))


def test_a_score_may_differ_by_one_unit_of_its_last_place(skill_export):
    skill_export[-1]["standings"][0]["score"] += 1e-4
    assert verify_export(map(json.dumps, skill_export)).rounds == 24
    skill_export[-1]["standings"][0]["score"] += 1e-4
    with pytest.raises(DealerError, match=r"standings\[0\].score"):
        verify_export(map(json.dumps, skill_export))
