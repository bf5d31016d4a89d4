import pytest

from dealer import Rules
from dealer.bots import runner, seats
from dealer.bots.client import Ticket
from dealer.bots.seats import SavedSeat

TICKET = Ticket("secret", "ann", "id", 1, Rules())


@pytest.fixture(autouse=True)
def isolate_data_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def test_a_seat_is_private_and_claimable_only_by_its_owner_once_unlocked():
    held = SavedSeat.create("ann", TICKET)
    assert {path.stat().st_mode & 0o777 for path in seats.get_seat_directory().iterdir()} == {0o600}
    assert not list(SavedSeat.claim_unlocked("ann"))
    held.close()
    assert not list(SavedSeat.claim_unlocked("bob"))
    ((taken, ticket),) = SavedSeat.claim_unlocked("ann")
    assert ticket == TICKET
    assert not list(SavedSeat.claim_unlocked("ann"))
    taken.delete()
    assert not list(seats.get_seat_directory().iterdir())


def test_a_corrupt_ticket_is_deleted():
    SavedSeat.create("ann", TICKET).close()
    next(seats.get_seat_directory().glob("*.json")).write_text("{")
    assert not list(SavedSeat.claim_unlocked("ann"))
    assert not list(seats.get_seat_directory().iterdir())


def test_a_token_that_cannot_be_saved_is_only_a_warning(tmp_path):
    (tmp_path / "data").touch()
    output = []
    assert runner.save_seat("ann", TICKET, output.append) is None
    assert "cannot rejoin" in output[0]
