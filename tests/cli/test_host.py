import json
import re

from harness.command import run_dealer


def test_a_host_runs_an_event_from_the_command_line(serve, tmp_path):
    server = serve("--hosted")

    def host(*args):
        run = server.dealer("host", *args)
        assert run.returncode == 0, run.stderr
        return run.stdout

    (tmp_path / "event.toml").write_text('port = 1\ntitle = "Cup"\nrank_by = "skill"\ntimeout = 0')
    about = json.loads(host("new", "--config", tmp_path / "event.toml", "--rounds", 3, "--json"))
    assert (about["settings"]["title"], about["settings"]["maxWager"]) == ("Cup", 50)
    server.join("a?b#c")
    assert "with 3 entered" in host("add", "mimic,random")
    assert [host(word).split()[3] for word in ("start", "pause", "resume")] == [
        "running,",
        "paused,",
        "running,",
    ]
    host("remove", "a?b#c")
    server.wait_for_end()
    assert re.match(r"Tournament 2 is finished.*removed   a\?b#c", host("standings"), re.DOTALL)
    assert "record of tournament 2" in host("export", tmp_path / "record.jsonl")
    assert "Verified: 3 rounds" in run_dealer("verify", tmp_path / "record.jsonl").stdout
    assert "seed" in host("end", "--tournament", 1)
    assert [line.split()[2] for line in host("list").splitlines()] == ["finished"] * 2


def test_a_refusal_is_one_line_and_a_failed_export_leaves_the_file_alone(serve, tmp_path):
    server = serve()
    (kept := tmp_path / "kept").write_text("mine")
    assert (
        "wait until tournament 1 ends; `dealer host list`"
        in server.dealer("host", "export", kept).stderr
    )
    assert kept.read_text() == "mine"
    assert "DEALER_HOST_TOKEN" in server.dealer("host", "end", DEALER_HOST_TOKEN="wrong").stderr
    server.kill()
    run = server.dealer("host", "start")
    assert (run.returncode, run.stderr.count("\n"), "--url" in run.stderr) == (1, 1, True)
