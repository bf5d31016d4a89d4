import re
import subprocess
import sys


def test_schemathesis_finds_no_500_and_no_answer_off_the_spec(serve, tmp_path):
    server = serve("--rounds", 3, "--timeout", 0, "--bots", "mimic,random")
    finished = server.host("start")["id"]
    server.wait_for_end()
    player = server.post("/v1/practice", name="ann", rounds=1000)["token"]
    (tmp_path / "schemathesis.toml").write_text(f"""
        [parameters]
        wait = 0

        [auth.openapi.player]
        bearer = "{player}"

        [auth.openapi.host]
        bearer = "{server.token}"

        [[operations]]
        include-name-regex = "^GET /v1/tournaments/"
        parameters = {{ id = "{finished}", name = "mimic" }}

        [[operations]]
        include-name-regex = "^(POST|DELETE) /v1/tournaments/"
        parameters = {{ id = "current" }}

        # A stream has no end to wait for.
        [[operations]]
        include-path-regex = "/stream$"
        enabled = false

        # Names and hands have rules that a schema cannot state.
        [checks.positive_data_acceptance]
        expected-statuses = ["2xx", "400", "403", "404", "409", "429"]
    """)
    options = ["--checks=all", "--max-examples=8", "--seed=1", "--generation-database=none"]
    # Other spellings are accepted, and `ada/token` is both a name and the route of ada's token.
    options += ["--exclude-checks=negative_data_rejection,allow_header_conformance"]
    options += ["--phases=examples,coverage,fuzzing", "--suppress-health-check=all"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    run = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert " passed" in run.stdout
    assert "Traceback" not in server.log


def test_the_docs_page_loads_nothing_from_outside(app):
    page = app.request("GET", "/docs").text
    addresses = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(addresses) > 3
    assert all(
        address.startswith("/docs/") and app.request("GET", address).ok for address in addresses
    )
