"""Exact odds for a hand."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from dealer.errors import DealerError
from dealer.game.cards import parse_value
from dealer.game.moves import Action
from dealer.game.rules import MAX_HANDS, Rules
from dealer.odds import shoe_without
from dealer.odds.advice import Advice, advise
from dealer.web.context import RequestContext
from dealer.web.state import get_state
from dealer.web.v1.operation import api


class AdviceQuery(Struct):
    up: Annotated[str, Meta(description="The dealer's up card.", examples=["6"])]
    hand: Annotated[str, Meta(description="Ranks, with commas between.", examples=["A,7"])]
    rules: Annotated[
        str, Meta(description="A preset or a JSON object. Else the current tournament's.")
    ] = ""
    seen: Annotated[str, Meta(description="Other cards that have left the shoe.")] = ""
    unseen: Annotated[str, Meta(description="The view's ten counts, in place of `seen`.")] = ""
    legal: Annotated[str, Meta(description="Only these moves, as in the view.")] = ""
    hands: Annotated[int, Meta(ge=1, le=MAX_HANDS, description="More than 1 after a split.")] = 1
    waiting: Annotated[int, Meta(ge=0, lt=MAX_HANDS, description="Split hands still to play.")] = 0
    cover: Annotated[
        float, Meta(ge=0, le=1, description="The share of a double that the player can afford.")
    ] = 1.0


@api.route("GET /v1/advice", uses_solver=True, address_cost=1)
def get_advice(context: RequestContext, query: AdviceQuery) -> Advice:
    """Each legal move's exact value, in wagers, and the chances behind it."""
    rules = get_state().service.spectators.get_advice_rules()
    hand, up = _parse_cards(query.hand), parse_value(query.up)
    if query.seen and query.unseen:
        raise DealerError("give seen or unseen, not both")
    try:
        if query.rules:
            is_object = query.rules.startswith("{")
            rules = (
                msgspec.json.decode(query.rules, type=Rules)
                if is_object
                else Rules.preset(query.rules)
            )
        legal = msgspec.convert(_split_list(query.legal), list[Action])
        unseen = msgspec.convert(_split_list(query.unseen), tuple[int, ...], strict=False)
    except msgspec.DecodeError as error:
        raise DealerError(str(error)) from None
    unseen = unseen or shoe_without(rules, [*hand, up, *_parse_cards(query.seen)])
    return context.solve(
        advise,
        rules,
        hand,
        up,
        unseen,
        hands=query.hands,
        waiting=query.waiting,
        legal=legal or None,
        cover=query.cover,
    )


def _split_list(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _parse_cards(text: str) -> list[int]:
    return [parse_value(card) for card in _split_list(text)]
