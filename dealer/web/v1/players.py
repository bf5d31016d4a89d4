"""What a player calls."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from dealer.bots.house import HouseBotName
from dealer.game.moves import Action, IllegalMoveError, Move
from dealer.game.rules import MAX_SEATS, PresetName, Rules
from dealer.game.view import View
from dealer.storage.settings import ChipCount, RoundCount
from dealer.tournament.options import Seed
from dealer.tournament.service.core import PlayerKey
from dealer.tournament.service.players import PlayerStatus, Ticket
from dealer.tournament.turns import MAX_WAIT
from dealer.web.context import RequestContext
from dealer.web.state import get_state
from dealer.web.v1.operation import api

JOIN_EXAMPLE = '{"name": "ada"}'
MOVE_EXAMPLE = '{"turn": 1, "action": "wager", "amount": 10}'

Name = Annotated[str, Meta(description="1 to 40 characters once trimmed.", examples=["ada"])]


class JoinRequest(Struct, forbid_unknown_fields=True):
    """`code` is the join code, or a team's token. A team needs no `name`."""

    name: Name = ""
    tournament: str = "current"
    code: str | None = None


class PracticeRequest(Struct, forbid_unknown_fields=True, rename="camel"):
    """Rules and limits that are left out are the server's own. A hosted server refuses `seed`."""

    name: Name
    rules: Rules | PresetName | None = None
    rounds: RoundCount | None = None
    opponents: Annotated[tuple[HouseBotName, ...], Meta(max_length=MAX_SEATS - 1)] = ()
    chips: ChipCount | None = None
    min_wager: ChipCount | None = None
    max_wager: ChipCount | None = None
    seed: Seed | None = None
    code: Annotated[
        str | None, Meta(description="On a hosted server, the join code or a team's token.")
    ] = None


class WaitQuery(Struct):
    wait: Annotated[float, Meta(ge=0, le=MAX_WAIT, description="Seconds to wait for a turn.")] = 25


class MoveRequest(Struct, forbid_unknown_fields=True):
    """`turn` is the view's. Only a wager has an `amount`."""

    turn: int
    action: Action
    amount: float | None = None


def create_move(action: Action, amount: float | None) -> Move:
    if action != "wager":
        return Move(action)
    if amount is None or not amount.is_integer():
        raise IllegalMoveError("bad_wager", "send the wager as amount, in whole chips")
    return Move("wager", int(amount))


@api.route("POST /v1/players", status=201, address_cost=1, example=JOIN_EXAMPLE)
def join_tournament(body: JoinRequest) -> Ticket:
    """Join a tournament."""
    return get_state().service.players.join(body.tournament, body.name, body.code)


@api.route("POST /v1/practice", status=201, address_cost=1, example=JOIN_EXAMPLE)
def open_practice_table(context: RequestContext, body: PracticeRequest) -> Ticket:
    """Take a seat at a table of your own, which has started and has no clock."""
    fields = msgspec.to_builtins(body)
    fields["bots"] = fields.pop("opponents")
    del fields["name"], fields["code"]
    changes = {key: value for key, value in fields.items() if value is not None}
    code, address = body.code or context.token, None if context.is_host() else context.address
    return get_state().service.players.open_practice_table(body.name, changes, code, address)


@api.route("GET /v1/turn", fast_path=True)
def wait_for_turn(context: RequestContext, player: PlayerKey, query: WaitQuery) -> View:
    """See the table, as soon as it is your turn, you are done, or the wait is over."""
    return context.state.service.players.wait_for_turn(player, query.wait)


@api.route("POST /v1/turn", is_move=True, fast_path=True, example=MOVE_EXAMPLE)
def play_turn(
    context: RequestContext, player: PlayerKey, query: WaitQuery, body: MoveRequest
) -> View:
    """Make a move, then wait for your next turn.

    Sending the last move again changes nothing, so a retry is always safe.
    """
    return context.state.service.players.play_turn(
        player,
        body.turn,
        create_move(body.action, body.amount),
        query.wait,
        lambda: context.charge_player(player),
    )


@api.route("GET /v1/me")
def get_status(player: PlayerKey) -> PlayerStatus:
    """Why you are out, and your last refused requests and missed clocks."""
    return get_state().service.players.get_status(player)


@api.route("DELETE /v1/me")
def leave_tournament(player: PlayerKey) -> PlayerStatus:
    """Give up your seat for good. A wager that you have on the table is settled first."""
    return get_state().service.players.leave(player)
