import subprocess
from pathlib import Path

import pytest

from dealer.bots.loading import load_bot
from dealer.bots.sources import resolve_bot
from harness.command import create_environment
from harness.server import wait_until
from tests.bots.support import play_rounds


def test_init_writes_a_starter_and_says_what_to_do_next(run_command):
    assert "dealer arena bot.py basic" in run_command("init").out
    assert "def decide" in Path("bot.py").read_text()
    run_command("init", "ada.mjs")
    run_command("init", "bob", "--language", "shell")
    assert "node ada.mjs" in Path("ada.mjs").read_text()
    assert "bash bob.sh" in Path("bob.sh").read_text()


def test_init_never_overwrites(run_command):
    Path("bot.py").write_text("mine")
    Path("link.py").symlink_to("elsewhere.py")
    assert "as in `dealer init bot2.py`" in run_command("init", status=1).err
    run_command("init", ".", status=1)
    run_command("init", "link.py", status=1)
    assert Path("bot.py").read_text() == "mine"
    assert not Path("elsewhere.py").exists()


def test_a_name_that_cannot_work_is_refused(run_command):
    assert "ends in .mjs" in run_command("init", "bot.py", "--language", "node", status=1).err
    assert "cannot write" in run_command("init", "missing/bot.py", status=1).err


@pytest.mark.requires("node", "curl", "jq")
def test_the_starters_make_the_same_moves_on_a_real_server_and_survive_its_restart(
    run_command, serve
):
    server = serve("--seed", "1", "--rounds", 8, "--rules", "vegas", "--code", "sesame")
    for language in ("python", "node", "shell"):
        run_command("init", "--language", language)
    with load_bot(resolve_bot("bot.py")) as decide:
        chips = play_rounds(decide, rules="vegas", rounds=8)[-1].players[0].chips
    env = create_environment(DEALER_URL=server.url + "/", DEALER_NAME='a "b"')
    commands = ["node", "bot.mjs"], ["bash", "bot.sh"]
    for command in commands:
        refused = subprocess.run(command, env=env, capture_output=True, text=True)
        assert (refused.returncode, "needs a join code" in refused.stderr) == (1, True)
        output = subprocess.check_output(command, env=env | {"DEALER_PRACTICE": "1"}, text=True)
        assert output == f'a "b" is finished, with {chips} chips.\n'

    env["DEALER_CODE"] = "sesame"
    bots = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE) for command in commands]
    try:
        wait_until(lambda: all(bot.stdout.readline() for bot in bots))
        server.kill()
        server.start("--resume")
        server.host("start")
        assert all(b"is finished" in bot.communicate(timeout=60)[0] for bot in bots)
    finally:
        for bot in bots:
            bot.kill()
    assert [row["rounds"] for row in server.standings().values()] == [8, 8]
