import json

import numpy as np
import pytest

from dealer.bots import Move
from dealer.bots.client import Client
from dealer.game.moves import IllegalMoveError
from tests.bots.support import create_command_runner, write_bot

BOT = """
actions, amounts = [np.str_, np.array], [np.int64, np.float32, np.array, np.uint8]
action = actions[view.turn % 2](view.legal[0] if "wager" in view.legal else "stand")
return Move(action, amounts[view.round % 4](7) if action == "wager" else None)
"""


def test_numpy_moves_give_the_same_chips_in_the_arena_and_on_a_server(
    serve, tmp_path, monkeypatch, capsys
):
    run_command = create_command_runner(tmp_path, monkeypatch, capsys)
    options = (write_bot("bot.py", BOT, top="import numpy as np"), "--rounds", 8, "--json")
    (result,) = json.loads(run_command("arena", *options, "--seed", 1, "--no-grade").out)
    assert result["wagered"] == 8 * 7
    row = json.loads(
        run_command("bot", *options, "--practice", "--url", serve("--seed", 1).url).out
    )
    assert row["chips"] == result["chips"]


def test_the_client_takes_numpy_values_and_refuses_what_the_arena_refuses(serve):
    with Client(serve("--seed", 1).url) as client:
        client.practice(np.str_("ann"), rounds=np.int64(2))
        for amount in (np.float32(7.5), np.True_, np.array([7, 8]), np.float64("nan")):
            with pytest.raises(IllegalMoveError, match="whole number"):
                client.move(1, Move.wager(amount))
        with pytest.raises(IllegalMoveError, match="return a move"):
            client.move(1, Move(np.array(["hit", "stand"])))
        view = client.move(np.int64(1), Move(np.str_("wager"), np.array(7.0)), np.float32(1))
    assert view.hands[0].wager == 7
