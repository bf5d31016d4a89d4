"""Validation and normalization of the value that a bot returns."""

import reprlib
from numbers import Real
from typing import Any

import msgspec

from dealer.game.moves import ACTIONS, Action, IllegalMoveError, Move

_ACTION_BY_NAME: dict[str, Action] = {action: action for action in ACTIONS}
_MOVE_BY_LINE = {action.encode(): Move(action) for action in ACTIONS}


def unwrap_scalar(value: Any) -> Any:
    """Return the Python value of a NumPy scalar or 0-d array, and any other value unchanged."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def normalize_move(returned: object) -> Move:
    """Return the result of `decide` as a move of built-in types. A wager of 10.0 becomes 10.

    Raises:
        IllegalMoveError: `returned` is not a move, or its amount is not a whole number.
    """
    if not isinstance(returned, Move) or (action := parse_action(returned.action)) is None:
        raise IllegalMoveError("not_a_move", "return a move, such as Move.hit() or Move.wager(5)")
    if action is returned.action and (returned.amount is None or type(returned.amount) is int):
        return returned
    amount = unwrap_scalar(returned.amount)
    if amount is None:
        return Move(action)
    if isinstance(amount, Real) and not isinstance(amount, bool) and amount % 1 == 0:
        return Move(action, int(float(amount)))
    raise IllegalMoveError(
        "bad_wager",
        f"amount must be a whole number of chips, got {reprlib.repr(amount)}: use int()",
    )


def parse_move_line(line: bytes) -> Move:
    """Return the move in a program's answer: `hit`, `wager 10`, or the move as JSON.

    Raises:
        IllegalMoveError: `line` is none of those.
    """
    if move := _MOVE_BY_LINE.get(line):
        return move
    fields: Any = {}
    try:
        match line.lower().split():
            case [first, *_] if first.startswith((b"{", b'"')):
                fields = msgspec.json.decode(line, type=dict[str, Any] | str)
            case [action]:
                fields = action.decode()
            case [action, amount]:
                fields = {"action": action.decode(), "amount": msgspec.json.decode(amount)}
    except ValueError, RecursionError:
        pass
    return parse_move_fields({"action": fields} if isinstance(fields, str) else fields)


def parse_move_fields(fields: dict[str, Any]) -> Move:
    """Return the move with the `action` and `amount` of a JSON object.

    Raises:
        IllegalMoveError: The action is unknown, or the amount is not a whole number.
    """
    if (action := parse_action(fields.get("action"))) is None:
        raise IllegalMoveError("not_a_move", "answer with a move, such as `hit` or `wager 10`")
    return normalize_move(Move(action, fields.get("amount")))


def parse_action(value: object) -> Action | None:
    text = value if isinstance(value, str) else unwrap_scalar(value)
    return _ACTION_BY_NAME.get(text) if isinstance(text, str) else None
