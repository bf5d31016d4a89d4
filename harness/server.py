"""A real server in its own processes, for tests and benchmarks."""

import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import requests

from harness.command import DEALER, ROOT, create_environment, run_dealer

CURRENT = "/v1/tournaments/current"


def wait_until(condition, seconds=120):
    """Poll `condition` and return its first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def create_auth_headers(token):
    return {"Authorization": f"Bearer {token}"}


class ApiClient:
    """Shorthands for the API. A subclass sets `url`, the host `token`, and a session as `http`."""

    def request(self, method, path, token=None, **kwargs):
        kwargs["headers"] = kwargs.get("headers", {}) | (
            create_auth_headers(token) if token else {}
        )
        return self.http.request(method, self.url + path, **{"timeout": 120} | kwargs)

    def get(self, path, token=None, **params):
        return self.request("GET", path, token, params=params).json()

    def post(self, path, token=None, **body):
        return self.request("POST", path, token, json=body).json()

    def host(self, action, **body):
        """A host action on the current tournament, or `new`."""
        path = "/v1/tournaments" if action == "new" else f"{CURRENT}/{action}"
        response = self.request("POST", path, self.token, json=body)
        assert response.ok, response.text
        return response.json()

    def join(self, name, **body):
        return self.post("/v1/players", name=name, **body)["token"]

    def add_teams(self, *names):
        """Return the new teams' tokens by name."""
        teams = self.post("/v1/teams", self.token, names=names)["teams"]
        return {team["name"]: team["token"] for team in teams}

    def standings(self, graded=False):
        """The rows by name; if `graded`, once grading has caught up."""
        wait_until(lambda: not graded or self.get(f"{CURRENT}/standings")["graded"])
        return {row["name"]: row for row in self.get(f"{CURRENT}/standings")["standings"]}

    def wait_for_end(self, seconds=120):
        wait_until(lambda: self.get(CURRENT)["state"] == "finished", seconds)


class Server(ApiClient):
    """`dealer serve` with these options, on a free port, with all its files in `directory`."""

    def __init__(self, directory, *options, command=(*DEALER, "serve"), cwd=ROOT, **env):
        self.directory, self.cwd = Path(directory), cwd
        self.command = [*command, *map(str, options)]
        self.env = {
            "XDG_DATA_HOME": self.directory,
            "DEALER_DB": self.directory / "journal.sqlite",
        } | env
        self.port = 0
        self.http = requests.Session()
        self.http.trust_env = False
        self.start()

    def start(self, *options):
        """Start, or start again on the same port and journal."""
        self.directory.mkdir(parents=True, exist_ok=True)
        self.http.close()
        with (self.directory / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, *options],
                stdout=log,
                stderr=log,
                cwd=self.cwd,
                env=create_environment(**self.env | {"PORT": self.port}),
                start_new_session=True,
            )
        wait_until(lambda: "Journal" in self.log or self.process.poll() is not None)
        found = re.search(r"listening on (http://\S+:(\d+))", self.log)
        assert found, self.log
        self.url, self.port = found[1], int(found[2])
        self.token = self.env.get("DEALER_HOST_TOKEN") or re.search(r"#token=(\S+)", self.log)[1]

    @property
    def log(self):
        return (self.directory / "log").read_text()

    def kill(self):
        """`kill -9`, to every process of the server."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.http.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def dealer(self, *args, **kwargs):
        """Run a command of the real command line against this server."""
        return run_dealer(*args, DEALER_URL=self.url, XDG_DATA_HOME=self.directory, **kwargs)
