import shlex
import signal
import sys

import pytest

from dealer.cli.demo import command
from harness.command import DEALER, run_dealer
from harness.server import CURRENT, wait_until


@pytest.fixture
def demo(serve, tmp_path):
    """Starts demos whose browser only writes down the address that it is given."""
    opened, scratch = tmp_path / "opened", tmp_path / "scratch"
    scratch.mkdir()
    script = f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])"
    browser = shlex.join([sys.executable, "-c", script, "%s"])
    return lambda *options: serve(
        *options, command=(*DEALER, "demo"), BROWSER=browser, TMPDIR=scratch
    )


def test_a_demo_starts_by_itself_opens_a_browser_and_leaves_nothing_behind(demo, tmp_path):
    dealer = demo()
    about = dealer.get(CURRENT)
    assert (about["state"], about["entrants"]) == ("running", 12)
    assert about["settings"]["pace"] > 0
    opened = tmp_path / "opened"
    assert wait_until(lambda: opened.exists() and opened.read_text()) == f"{dealer.url}/"
    assert dealer.host("pause")["state"] == "paused"
    assert list((tmp_path / "scratch").iterdir())

    dealer.process.send_signal(signal.SIGINT)
    assert dealer.process.wait() == 0
    assert list((tmp_path / "scratch").iterdir()) == []
    assert [path.name for path in dealer.directory.iterdir()] == ["log"]


def test_a_demo_takes_a_tournaments_options_and_can_do_without_a_browser(demo, tmp_path):
    dealer = demo("--no-browser", "--format", "table", "--bots", "mimic,random", "--rounds", 3)
    dealer.wait_for_end()
    assert {name: row["rounds"] for name, row in dealer.standings().items()} == {
        "mimic": 3,
        "random": 3,
    }
    assert not (tmp_path / "opened").exists()


def test_a_demo_plays_a_contest_to_its_end(demo):
    dealer = demo("--bots", "mimic,random,mimic,random,mimic", "--matches", 2, "--pace", 0)
    wait_until(lambda: dealer.get("/v1/contest")["finished"])
    assert [stage["entrants"] for stage in dealer.get("/v1/contest")["stages"]] == [5, 4]


def test_a_demo_never_competes_for_a_dealers_port(monkeypatch):
    for name in ("PORT", "DEALER_PORT"):
        monkeypatch.delenv(name, raising=False)
    assert command.make_context("demo", []).params["port"] == 0


def test_a_demo_without_bots_is_refused():
    result = run_dealer("demo", "--bots", "")
    assert result.returncode == 1
    assert result.stderr == "dealer: a demo needs house bots: name some with --bots\n"
