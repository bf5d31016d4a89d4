"""Batched turns: many matches in one request."""

import math
from typing import Annotated

from msgspec import Meta, Struct

from dealer.errors import Refusal
from dealer.game.moves import ACTIONS
from dealer.tournament.service.batched_turns import BatchedMove, MoveError, TurnBatch
from dealer.tournament.service.core import PlayerKey
from dealer.web.context import RequestContext
from dealer.web.v1.operation import api
from dealer.web.v1.players import WaitQuery, create_move

MAX_CONCURRENCY = 256
MAX_MOVES = 512
MAX_BATCH_BYTES = 64 * 1024
_ACTIONS_BY_NAME = {str(action): action for action in ACTIONS}


class BatchedMoveRequest(Struct, forbid_unknown_fields=True, gc=False):
    """`match` and `turn` are the view's. Only a wager has an `amount`."""

    match: str
    turn: int
    action: Annotated[str, Meta(description=f"One of {', '.join(ACTIONS)}.")]
    amount: float | None = None


class TurnsRequest(Struct, forbid_unknown_fields=True, gc=False):
    """With no `moves`, the request only waits."""

    moves: Annotated[list[BatchedMoveRequest], Meta(max_length=MAX_MOVES)] = []
    concurrency: Annotated[
        int, Meta(ge=1, le=MAX_CONCURRENCY, description="How many matches to play at once.")
    ] = 1


@api.route(
    "POST /v1/turns",
    is_move=True,
    fast_path=True,
    max_body_bytes=MAX_BATCH_BYTES,
    example='{"moves": [{"match": "3-117", "turn": 2, "action": "hit"}], "concurrency": 32}',
)
def play_turns(
    context: RequestContext, player: PlayerKey, query: WaitQuery, body: TurnsRequest
) -> TurnBatch:
    """Make moves in any number of matches, then wait until a turn is pending in any of them.

    Each move stands alone and is safe to resend. A refused move is listed in `errors`.
    """
    service, moves, errors = context.state.service, [], []
    if not body.moves:
        context.charge_player(player)
    for each in body.moves:
        try:
            action = _ACTIONS_BY_NAME.get(each.action) or _ACTIONS_BY_NAME.get(each.action.lower())
            if not action:
                raise Refusal("invalid_request", f"action must be one of {', '.join(ACTIONS)}")
            moves.append(BatchedMove(each.match, each.turn, create_move(action, each.amount)))
        except Refusal as refusal:
            errors.append(MoveError(each.match, refusal.code, refusal.reason))
    played_count, refused = service.turns.play_moves(player, moves)
    errors += refused
    for error in errors[:3]:
        request = f"POST /v1/turns, match {error.match}"
        service.players.record_refusal(player, request, error.code, error.error)
    if unplayed_count := len(body.moves) - played_count:
        context.charge_player(player, timeout=math.inf, cost=unplayed_count)
    if played_count and body.concurrency > 1 and query.wait:
        service.runtime.wait_for_idle()  # Opponents' moves that are ready add to this batch.
    return service.turns.wait_for_turns(player, body.concurrency, query.wait, errors)
