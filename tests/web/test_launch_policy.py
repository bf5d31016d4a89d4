"""The launch policy, as a state machine and through the real command."""

import hashlib
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from dealer.errors import DealerError
from dealer.tournament.options import TournamentOptions
from dealer.web.app import create_app
from dealer.web.config import AppConfig
from harness.command import ROOT
from harness.server import CURRENT, create_auth_headers

GUESSABLE_SEED = "demo"
RANDOM_SEEDS = ["q7Zk2-x9Lm4_Rt8Vb1Nc6Hw3", "Jd83-sKq0_zPw5Xe1Ty9Gm2c"]
SEEDS = st.sampled_from([None, None, GUESSABLE_SEED, *RANDOM_SEEDS])
HOST_HEADERS = create_auth_headers("host-token")
LAUNCH_OPTIONS = {
    "hosted": st.booleans(),
    "resume": st.sampled_from([False, False, True]),
    "seed": SEEDS,
    "code": st.sampled_from([None, None, "plum"]),
    "rounds": st.sampled_from([1000, 50]),
}


def hash_seed(seed):
    return hashlib.sha256(seed.encode()).hexdigest()


class LaunchMachine(RuleBasedStateMachine):
    """Observes the server through its API alone."""

    def __init__(self):
        super().__init__()
        self.directory = Path(tempfile.mkdtemp())
        self.app = None
        self.known_commitments = {hash_seed(GUESSABLE_SEED)}
        self.hosted_events = {}
        """Unfinished tournaments that a player or the host has used on a hosted server."""
        self.practice_table_ids = []

    def teardown(self):
        self.stop_server()
        shutil.rmtree(self.directory)

    def stop_server(self):
        if self.app:
            with patch("time.sleep"):
                self.app.extensions["dealer"].close()
        self.app = None

    def kill_server(self):
        """Leave the files as they are while the server runs."""
        contents = {path: path.read_bytes() for path in self.directory.glob("journal*")}
        self.stop_server()
        for path, content in contents.items():
            path.write_bytes(content)

    def start_server(self, hosted, resume, **options):
        config = {"db": self.directory / "journal", "host_token": "host-token", "resume": resume}
        try:
            self.app = create_app(
                AppConfig(hosted=hosted, options=TournamentOptions(timeout=0, **options), **config)
            )
        except DealerError:
            assert hosted and options["seed"] == GUESSABLE_SEED
            self.app = create_app(
                AppConfig(hosted=hosted, options=TournamentOptions(timeout=0), **config)
            )
        self.client = self.app.test_client()
        self.is_hosted = self.client.get("/healthz").json["hosted"]
        assert self.is_hosted or not hosted

    def list_unfinished(self):
        listed = self.client.get("/v1/tournaments").json["tournaments"]
        return {each["id"]: each for each in listed if each["state"] != "finished"}

    def record_use(self, response):
        if self.is_hosted and response.status_code < 300:
            id = response.json.get("tournament") or response.json["id"]
            self.hosted_events[id] = None

    @initialize(**LAUNCH_OPTIONS)
    def launch_first(self, **options):
        self.start_server(**options)

    @rule(kill=st.booleans(), **LAUNCH_OPTIONS)
    def relaunch(self, kill, **options):
        self.kill_server() if kill else self.stop_server()
        self.start_server(**options)
        assert self.is_hosted or not self.hosted_events
        assert self.hosted_events.items() <= self.list_unfinished().items()
        assert options["resume"] or self.client.get(CURRENT).json["state"] != "finished"

    @rule()
    def join_tournament(self):
        self.record_use(self.client.post("/v1/players", json={"name": "ann", "code": "plum"}))

    @rule()
    def open_practice_table(self):
        joined = self.client.post("/v1/practice", json={"name": "ann", "code": "plum"}).json
        self.practice_table_ids.append(joined["tournament"])

    @rule(seed=SEEDS)
    def open_tournament(self, seed):
        body = {"seed": seed} if seed else {}
        self.record_use(self.client.post("/v1/tournaments", json=body, headers=HOST_HEADERS))

    @rule(action=st.sampled_from(["start", "start", "pause", "resume", "end", "bots"]))
    def send_host_action(self, action):
        body = {"bots": []}
        self.record_use(self.client.post(f"{CURRENT}/{action}", json=body, headers=HOST_HEADERS))

    @rule(path=st.sampled_from(["/start", "/reset"]))
    def send_classic_action(self, path):
        self.client.get(path)
        assert self.hosted_events.items() <= self.list_unfinished().items()

    @invariant()
    def check_hosted_seeds_are_secret(self):
        listed = self.client.get("/v1/tournaments").json["tournaments"]
        listed += [self.client.get(f"/v1/tournaments/{id}").json for id in self.practice_table_ids]
        self.known_commitments |= {
            each["commitment"] for each in listed if each["seed"] or each["practice"]
        }
        unfinished = self.list_unfinished()
        self.hosted_events = {id: unfinished[id] for id in self.hosted_events if id in unfinished}
        if self.is_hosted:
            commitments = [each["commitment"] for each in unfinished.values()]
            assert self.known_commitments.isdisjoint(commitments)
            assert len(set(commitments)) == len(commitments)


TestLaunchMachine = LaunchMachine.TestCase
TestLaunchMachine.settings = settings(max_examples=30, stateful_step_count=25)


def test_hosted_launch_does_not_deal_from_a_published_seed(serve):
    server = serve("--timeout", 0, DEALER_SEED="demo")
    server.join("ann")
    assert server.get("/start") == server.get("/reset") == {"success": True}
    token = server.join("bob")
    server.kill()
    del server.env["DEALER_SEED"]
    server.start("--hosted")
    assert server.get(CURRENT)["commitment"] != hash_seed("demo")
    assert "Replaced the seed of tournament 2" in server.log
    server.host("start")
    assert server.get("/v1/turn", token)["status"] == "your_turn"


def test_plain_launch_resumes_a_hosted_event_as_hosted(serve):
    server = serve(DEALER_HOSTED=1)
    token = server.join("ann")
    before = server.host("start")
    server.kill()
    del server.env["DEALER_HOSTED"]
    server.start()
    assert "Resumed in hosted mode" in server.log and "(hosted mode)" in server.log
    assert server.get(CURRENT) == before
    assert server.get("/reset") == {"error": "only the host can do that"}
    assert server.get("/v1/turn", token)["timeLeft"] > 5
    server.host("end")
    server.kill()
    server.start()
    assert "(practice mode)" in server.log


def test_launch_on_loopback_runs_no_clock_for_players_on_the_network(serve):
    server = serve(DEALER_HOST="0.0.0.0")
    token = server.join("ann")
    server.host("start")
    server.kill()
    del server.env["DEALER_HOST"]
    server.start()
    assert "The clocks of tournament 1 are stopped" in server.log
    view = server.get("/v1/turn", token)
    assert (view["status"], view["timeLeft"]) == ("your_turn", None)


def test_hosted_launch_keeps_house_bots_that_the_host_added(serve):
    server = serve("--hosted")
    before = server.host("bots", bots=["mimic", "random"])
    server.kill()
    server.start()
    assert server.get(CURRENT) == before


def test_unused_hosted_tournament_takes_new_options_and_keeps_its_commitment(serve):
    server = serve("--hosted")
    before = server.get(CURRENT)
    server.kill()
    server.start("--rounds", "7", "--bots", "mimic")
    after = server.get(CURRENT)
    assert (after["id"], after["commitment"]) == (before["id"], before["commitment"])
    assert (after["settings"]["rounds"], after["entrants"]) == (7, 1)


def test_format_1_tournament_with_a_known_seed_plays_on_beside_a_new_hosted_one(serve, tmp_path):
    shutil.copy(ROOT / "tests/data/format-1/journal.db", tmp_path / "old.db")
    listed = serve("--hosted", "--db", tmp_path / "old.db").get("/v1/tournaments")
    assert [each["state"] for each in listed["tournaments"]] == ["open", "running", "finished"]
    assert listed["current"] == listed["tournaments"][0]["id"]


@pytest.mark.parametrize("protection", ["join code", "host action"])
def test_classic_start_and_reset_need_the_token_for_a_managed_tournament(serve, protection):
    server = serve(*(["--code", "plum"] if protection == "join code" else []))
    server.join("ann", code="plum")
    if protection == "host action":
        server.host("bots", bots=["mimic"])
    before = server.get(CURRENT)
    assert server.get("/start") == server.get("/reset") == {"error": "only the host can do that"}
    assert server.get(CURRENT) == before
    assert server.get("/start", server.token) == {"success": True}


def test_wrong_join_code_does_not_open_the_next_tournament(serve):
    server = serve("--code", "plum")
    finished = server.host("end")
    assert server.post("/v1/players", name="ann", code="fig")["code"] == "wrong_code"
    assert server.get(CURRENT)["id"] == finished["id"]
