"""What the host sees of the server's load."""

import json

from harness.server import wait_until


def test_the_host_sees_the_load_refusals_and_response_times(serve):
    server = serve("--hosted", "--rounds", 1, "--seats", 1)
    ada = server.add_teams("ada", "bob")["ada"]
    server.host("start")
    server.post("/v1/turn?wait=0", ada, turn=1, action="wager", amount=5)
    assert server.request("POST", "/v1/players", data="x" * 20000).status_code == 413
    status = json.loads(server.dealer("host", "status", "--json").stdout)
    assert status["shed"] == {"too_large": 1}
    assert status["load"]["cpu"] > 0
    times = {team["name"]: team["responseMs"] for team in status["teams"]}
    assert times["ada"] > 0 and times["bob"] is None
    assert "Slowest teams    ada (" in server.dealer("host", "status").stdout
    wait_until(lambda: "Shed or refused: 1 too_large" in server.log)
