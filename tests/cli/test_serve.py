import os
import signal
import socket
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests

from harness.command import run_dealer
from harness.server import CURRENT, create_auth_headers, wait_until

WITHOUT_GUNICORN = (
    "import sys; sys.modules['gunicorn'] = None; import dealer.cli; dealer.cli.main()"
)
LAUNCHERS = {
    "dealer serve": ([sys.executable, "-m", "dealer", "serve"], "practice", "gunicorn"),
    "application.py": ([sys.executable, "application.py"], "practice", "gunicorn"),
    "gunicorn": (
        [sys.executable, "-m", "gunicorn", "-w3", "application:application"],
        "hosted",
        "gunicorn",
    ),
    "gevent": ([sys.executable, "-c", WITHOUT_GUNICORN, "serve"], "practice", None),
}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_each_way_to_launch_serves_and_stops_on_ctrl_c_with_a_bot_waiting(serve, launcher):
    command, mode, software = LAUNCHERS[launcher]
    server = serve(command=command, DEALER_ROUNDS=7)
    assert f"({mode} mode)" in server.log
    assert server.get(CURRENT)["settings"]["rounds"] == 7
    assert len(psutil.Process(server.process.pid).children()) == (software == "gunicorn")
    token = server.join("ann")
    with ThreadPoolExecutor() as pool:
        waiting = [
            pool.submit(requests.get, f"{server.url}/v1/turn", headers=create_auth_headers(token))
            for _ in range(5)
        ]
        wait_until(lambda: any(request.done() for request in waiting))
        os.killpg(server.process.pid, signal.SIGINT)
        assert server.process.wait(10) == 0
        assert sorted(request.result().status_code for request in waiting) == [200] * 4 + [429]
    assert "ann joined" in server.log
    assert "Traceback" not in server.log and token not in server.log


def test_it_listens_on_both_loopback_addresses(serve):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no ::1")
    assert requests.get(f"http://[::1]:{serve().port}/healthz").json()["status"] == "ok"


def test_a_busy_port_and_a_busy_journal_are_one_line_each(serve):
    server = serve()
    for options, message in [
        ((server.port,), "--port"),
        ((0, "--db", server.env["DEALER_DB"]), "another server"),
    ]:
        run = server.dealer("serve", "--port", *options)
        assert (run.returncode > 0, run.stderr.count("\n"), message in run.stderr) == (
            True,
            1,
            True,
        )


def test_flags_beat_variables_which_beat_the_file(serve, tmp_path):
    (tmp_path / "house.toml").write_text("decks = 2")
    text = (
        'rounds = 1\nseats = 1\nmax-wager = 50\nrules = "house.toml"\nbots = ["mimic", "random"]\n'
    )
    (tmp_path / "event.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    server = serve(
        "--config", tmp_path / "event.toml", "--rounds", 3, DEALER_ROUNDS=2, DEALER_SEATS=2
    )
    summary = server.get(CURRENT)
    settings = summary["settings"]
    assert (settings["rounds"], settings["seats"], settings["maxWager"]) == (3, 2, 50)
    assert (settings["rules"]["decks"], summary["entrants"]) == (2, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("round = 5", "unknown key 'round'; did you mean 'rounds'?"),
        ("seats = 9", "event.toml: seats: 9 is not in the range"),
        ("timeout = 2,5", "not valid TOML"),
        ("[rules]\ndeck = 2", "did you mean 'decks'?"),
        ("[rules]\npeek = true", "early surrender goes with no peek"),
        ('bots = ["genius"]', "'genius' is not one of"),
        ('hosted = true\nseed = "42"', "could be guessed"),
        ("chips = 3", "minimum wager must not be above"),
    ],
)
def test_a_mistake_in_the_settings_is_one_line_that_names_it(tmp_path, text, message):
    (tmp_path / "event.toml").write_text(text)
    run = run_dealer(
        "serve", "--config", "event.toml", cwd=tmp_path, PORT=0, XDG_DATA_HOME=tmp_path
    )
    assert (run.returncode > 0, run.stderr.count("\n")) == (True, 1)
    assert message in run.stderr


def test_the_host_token_is_left_in_an_owner_only_file_and_outlives_a_restart(serve):
    server = serve("--hosted")
    token, (path,) = server.token, server.directory.glob("dealer/*.token")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (token, 0o600)
    server.kill()
    server.start()
    assert server.token == token
