"""Practice tables on a hosted server, and a roster that people join and leave."""

import pytest

from dealer.errors import Refusal
from dealer.game.moves import Move
from dealer.tournament import practice, roster


def open_table(driver, code=None, address="192.0.2.1"):
    return driver.service.players.open_practice_table("ann", {}, code, address)


def get_state(driver, ticket):
    return driver.service.spectators.get_summary(ticket.tournament).state


def test_hosted_practice_needs_the_code_or_a_token_if_there_is_one(driver):
    assert open_table(driver.launch(hosted=True))
    (team,) = driver.service.teams.add_teams([("name 1", "ada")])
    with pytest.raises(Refusal, match="needs a team's token"):
        open_table(driver)
    driver.service.host.open_tournament({"code": "plum"})
    practice_token = open_table(driver, "plum").token
    assert open_table(driver, team.token) and open_table(driver, address=None)
    for code in (None, "pear", practice_token):
        with pytest.raises(Refusal, match="needs the join code or a team's token"):
            open_table(driver, code)


def test_a_teams_extra_table_ends_its_idlest(driver):
    (team,) = driver.launch(hosted=True).service.teams.add_teams([("name 1", "ada")])
    tickets = [open_table(driver, team.token) for _ in range(practice.MAX_TOKEN_TABLES + 1)]
    assert [get_state(driver, ticket) for ticket in tickets] == ["finished", *["running"] * 4]


def test_an_address_has_a_quota_and_its_idle_tables_make_room(driver, monkeypatch):
    monkeypatch.setattr(practice, "MAX_ADDRESS_TABLES", 2)
    first, second = open_table(driver.launch(hosted=True)), open_table(driver)
    with pytest.raises(Refusal, match="practice tables are taken"):
        open_table(driver)
    assert open_table(driver, address="192.0.2.2")
    driver.advance_clock(practice.RECLAIM_SECONDS + 1)
    driver.service.players.authenticate(first.token)
    assert open_table(driver)
    assert (get_state(driver, first), get_state(driver, second)) == ("running", "finished")


@pytest.mark.parametrize("limit", ["MAX_KEPT_TABLES", "MAX_KEPT_ROUNDS"])
def test_old_tables_are_pruned_and_their_seeds_stay_used(driver, monkeypatch, limit):
    monkeypatch.setattr(practice, limit, 1)
    monkeypatch.setattr(practice, "PRUNE_BATCH_ROUNDS", 2)
    old, new = open_table(driver.launch(hosted=True)), open_table(driver)
    players = driver.service.players
    for ticket in (old, new):
        key = players.authenticate(ticket.token)
        while (view := players.wait_for_turn(key, 0)).round <= 5:
            move = Move.wager(5) if "wager" in view.legal else Move.stand()
            players.play_turn(key, view.turn, move, 0, pytest.fail)
        players.leave(key)
    summary = driver.service.spectators.get_summary(old.tournament)
    for _ in range(5):
        driver.advance_clock(practice.PRUNE_INTERVAL)
    assert (players.authenticate(old.token), get_state(driver, new)) == (None, "finished")
    assert driver.core.journal.list_rounds(summary.number, 0, 10) == []
    driver.launch(hosted=True)
    for seed in (summary.seed, summary.id):
        assert driver.core.journal.is_seed_used(seed)


def test_only_present_entrants_count_and_old_departures_are_forgotten(driver, monkeypatch):
    monkeypatch.setattr(roster, "MAX_ENTRANTS", 2)
    monkeypatch.setattr(roster, "MAX_WITHDRAWN", 3)
    driver.launch(rounds=1).join("ann")
    for _ in range(10):
        driver.join("bob")
        driver.remove("bob")
    assert driver.get_view("bob").reason == "removed"
    driver.join("cy")
    with pytest.raises(Refusal, match="2 entrants at most"):
        driver.join("dee")
    driver.launch(resume=True)
    assert len(driver.core.catalog.get_current().roster.by_id) == 2 + 3
