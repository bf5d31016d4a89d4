"""Errors of a bot, with the state of the hand in which they occurred."""

import reprlib
import traceback
from collections.abc import Sequence
from pathlib import Path

from dealer.bots.moves import parse_action
from dealer.errors import DealerError
from dealer.game.cards import Card
from dealer.game.hand import Hand
from dealer.game.money import Chips
from dealer.game.moves import IllegalMoveError, Move
from dealer.game.view import View

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
_CALLER_PATHS = tuple(
    str(_PACKAGE_DIRECTORY / part) for part in ("bots/loading.py", "bots/transports", "study/arena")
)
"""The code that calls a bot. Its frames are omitted from a bot's traceback."""


class BotError(DealerError):
    """A bot failed.

    Args:
        summary: The text that follows the bot's name, such as `raised KeyError`.
        details: The lines to print below it.
        view: The decision at which it failed, if any.
    """

    def __init__(self, summary: str, details: Sequence[str] = (), view: View | None = None) -> None:
        super().__init__(summary, details, view)
        self.view = view
        self.summary = summary
        self.details = tuple(details)

    def __str__(self) -> str:
        return self.summary

    def format_report(self, name: str, *advice: str) -> str:
        return "\n  ".join([f"{name} {self.summary}", *self.details, *advice])


class BotTimeoutError(BaseException):
    """Raised inside a bot that exceeds its timeout. `except Exception` does not catch it."""


class BreakpointError(Exception):
    """A bot called `breakpoint()` in a process that has no terminal."""


def create_illegal_move_error(returned: object, error: IllegalMoveError, view: View) -> BotError:
    move_text = reprlib.repr(returned)
    if isinstance(returned, Move) and (action := parse_action(returned.action)):
        move_text = f"Move.{action}({'' if returned.amount is None else repr(returned.amount)})"
    summary = f"returned {move_text}, which is illegal: {error.reason}"
    return BotError(summary, format_view(view), view)


def create_crash_error(error: BaseException, view: View | None) -> BotError:
    """Wrap an exception that a bot raised. `view` is None if its file was still loading."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [
        frame for frame in trace.stack if not frame.filename.startswith(_CALLER_PATHS)
    ]
    lines = "".join(trace.format()).splitlines()
    summary = f"raised {type(error).__name__}"
    if isinstance(error, BotTimeoutError | BreakpointError):
        summary, lines = str(error), "".join(trace.stack.format()).splitlines()
    elif isinstance(error, FileNotFoundError) and error.filename:
        lines.append(
            "A relative path starts at the working directory. For a file beside the bot, use "
            f"Path(__file__).parent / {Path(str(error.filename)).name!r}."
        )
    if view is None:
        return BotError(f"{summary} while its file was loading", lines)
    return BotError(summary, [*format_view(view), *lines], view)


def format_view(view: View) -> list[str]:
    limits = f" {view.min_wager} to {view.max_wager}" if "wager" in view.legal else ""
    return [
        format_seat(view.round, view.chips, view.hands, view.active_hand, view.dealer),
        f"Legal: {', '.join(view.legal)}{limits}",
    ]


def format_seat(
    round_number: int,
    chips: Chips,
    hands: Sequence[Hand],
    active_index: int,
    dealer: Sequence[Card],
) -> str:
    prefix = f"Round {round_number}, with {chips} chips"
    if not dealer or not hands:
        return f"{prefix}, before the deal"
    hand = hands[active_index]
    hand_label = f", hand {active_index + 1} of {len(hands)}" if len(hands) > 1 else ""
    total = f"{'soft' if hand.soft else 'hard'} {hand.total}"
    return (
        f"{prefix}{hand_label}: {' '.join(hand.cards)} ({total}) v {dealer[0]}, wager {hand.wager}"
    )
