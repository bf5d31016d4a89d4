"""The program that plays a Python bot's file over stdio, for `HostedPythonBot`."""

import os
import sys
from typing import BinaryIO

import msgspec

from dealer.bots.errors import BotError
from dealer.bots.launcher import open_bot
from dealer.bots.loading import refuse_breakpoints
from dealer.bots.sources import resolve_bot
from dealer.bots.transports.base import SEED_VARIABLE, BotOptions, BotProtocol
from dealer.bots.transports.stdio import END_MATCH_PREFIX, FAILURE_PREFIX, HostFailure
from dealer.execution.worker import detach_pipes
from dealer.game.view import View
from dealer.odds import silence

MAX_DETAIL_LINES = 40
MAX_DETAIL_LENGTH = 250


def serve_views(bot: BotProtocol, views: BinaryIO, moves: BinaryIO) -> None:
    """Answer each view until `views` is closed.

    Raises:
        BotError: The bot failed.
    """
    decoder, partial_line = msgspec.json.Decoder(View), b""
    while data := os.read(views.fileno(), 1 << 20):
        *lines, partial_line = (partial_line + data).split(b"\n")
        for line in lines:
            if line.startswith(END_MATCH_PREFIX):
                bot.end_match(line[len(END_MATCH_PREFIX) :].decode())
            else:
                bot.send_views((decoder.decode(line),))
        while bot.pending:  # Each answer is flushed, so that a hang is blamed on the right view.
            for _, move in bot.receive_moves(0):
                amount = "" if move.amount is None else f" {move.amount}"
                moves.write(f"{move.action}{amount}\n".encode())
            moves.flush()


def _shorten_line(line: str) -> str:
    return line[:MAX_DETAIL_LENGTH].encode(errors="backslashreplace").decode()


def main(path: str) -> None:
    views, moves = detach_pipes()
    silence()
    refuse_breakpoints()
    try:
        with open_bot(resolve_bot(path), BotOptions(os.environ.pop(SEED_VARIABLE, None))) as bot:
            serve_views(bot, views, moves)
    except BotError as error:
        lines = list(map(_shorten_line, error.details))
        del lines[MAX_DETAIL_LINES // 2 : -MAX_DETAIL_LINES // 2]
        failure = HostFailure(_shorten_line(error.summary), tuple(lines), error.view)
        moves.write(FAILURE_PREFIX + msgspec.json.encode(failure) + b"\n")
        moves.flush()


if __name__ == "__main__":
    main(sys.argv[1])
