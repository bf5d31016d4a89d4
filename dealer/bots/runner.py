"""Runs a bot against a server: its seat, its turns and its result."""

import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from dealer.bots.api import Bot
from dealer.bots.client import Client, Ticket
from dealer.bots.errors import create_illegal_move_error
from dealer.bots.seats import SavedSeat
from dealer.errors import Refusal
from dealer.game.moves import IllegalMoveError
from dealer.game.view import View

type Log = Callable[[str], object]

GRADING_POLL_DELAYS = (0.1, 0.2, 0.4, 0.8, 1.5, 3, 4)
"""Seconds between polls of the standings, while the server's grading catches up."""


def rejoin_seat(client: Client, owner: str, tournament: str, log: Log) -> SavedSeat | None:
    """Set `client.ticket` to an abandoned seat of `owner` that is still in play, if any."""
    for seat, ticket in SavedSeat.claim_unlocked(owner):
        if tournament not in ("current", ticket.tournament):
            seat.close()
            continue
        try:
            status, reason = _fetch_status(client.url, ticket)
        except BaseException:
            seat.close()
            raise
        if status in ("your_turn", "waiting", "playing"):
            client.ticket = ticket
            return seat
        if reason:
            log(f"The seat that {ticket.name} left is out as {reason}, so it joins anew.")
        seat.delete()
    return None


def _fetch_status(url: str, ticket: Ticket) -> tuple[str | None, str | None]:
    """Return the seat's status and any reason, or None if the server does not know `ticket`."""
    with Client(url, ticket, retry_timeout=0) as client:
        try:
            if not ticket.table:
                return client.turns(wait=0).status, None
            view = client.turn(0)
            return view.status, view.reason
        except Refusal as error:
            if error.code == "unauthorized":
                return None, None
            raise


def save_seat(owner: str, ticket: Ticket, log: Log) -> SavedSeat | None:
    """Save `ticket` for `rejoin_seat`. If that fails, log a warning and return None."""
    try:
        return SavedSeat.create(owner, ticket)
    except OSError as error:
        log(f"Its token could not be saved ({error}), so it cannot rejoin if it stops.")
        return None


def play_game(
    client: Client, decide: Bot, on_turn: Callable[[View], object] = lambda _: None
) -> View:
    """Play to the end and return the last view. `decide` is called once per turn.

    Raises:
        BotError: `decide`, which is that of a `BotProtocol`, fails or returns an illegal move.
    """
    view, decided_turn = client.turn(), 0
    while view.status not in ("out", "finished"):
        if view.status == "waiting":
            view = client.turn()
            continue
        if view.turn != decided_turn:
            on_turn(view)
            move, decided_turn = decide(view), view.turn
        try:
            view = client.move(view.turn, move)
        except IllegalMoveError as error:
            raise create_illegal_move_error(move, error, view) from None
    return view


def fetch_result(
    client: Client, tournament: str | None = None, *, wait: bool = True
) -> dict[str, Any]:
    """Return the player's row in the standings, with the figures that qualify it.

    Args:
        tournament: The tournament's id, for a team.
        wait: Whether to wait a few seconds for the grading of a single table.
    """
    path = f"/v1/tournaments/{quote(tournament)}" if tournament else client.tournament_path
    standings = client.get(f"{path}/standings")
    for delay in GRADING_POLL_DELAYS if wait else ():
        if standings["graded"] or any(row.get("matches") for row in standings["standings"]):
            break
        time.sleep(delay)
        standings = client.get(f"{path}/standings")
    player, rows = client.get("/v1/me"), standings["standings"]
    withdrawn = {
        "name": player["name"],
        "chips": player.get("chips"),
        "rank": None,
        "reason": player.get("reason"),
    }
    return next((row for row in rows if row["name"] == player["name"]), withdrawn) | {
        "entrants": len(rows),
        "graded": standings["graded"],
        "endedEarly": standings.get("endedEarly", False),
        "tooCloseToCall": standings.get("tooCloseToCall", False),
        "final": all(row["status"] in ("finished", "out") for row in rows),
        "why": player.get("why"),
    }


def fetch_review(client: Client, name: str, mistake_count: int) -> dict[str, Any]:
    """Return the costliest `mistakes` of the player `name`, and the URL of their `replays`."""
    player_path = f"/players/{quote(name, safe='')}"
    page_url = client.url + client.tournament_path.replace("/v1/tournaments", "/t")
    mistakes = client.get(client.tournament_path + player_path)["mistakes"][:mistake_count]
    for mistake in mistakes:
        mistake["replay"] = f"{page_url}/tables/{mistake['table']}/rounds/{mistake['round']}"
    return {"mistakes": mistakes, "replays": page_url + player_path}


def format_review(review: dict[str, Any]) -> str:
    lines = ["The costliest mistakes:"] if review["mistakes"] else []
    for mistake in review["mistakes"]:
        action, best = mistake["action"], mistake["best"]
        played = f"{action} for less" if action == best else f"{action}, not {best}"
        lines.append(
            f"  Round {mistake['round']}, {' '.join(mistake['cards'])} against {mistake['up']}: "
            f"{played}, cost {mistake['givenUp']:,.2f} chips. {mistake['replay']}"
        )
    return "\n".join([*lines, f"Replays: {review['replays']}"])


def format_result(row: dict[str, Any]) -> str:
    outcome = f"is out as {row['reason']} ({row['why']})" if row["reason"] else "has finished"
    if "rounds" not in row:
        return f"{row['name']} {outcome}."
    if not (row["rounds"] or row["reason"]):
        return f"The host ended the tournament before {row['name']} had played a round."
    rank = "too few to rank"
    if row["rank"]:
        rank = f"rank {row['rank']} of {row['entrants']}{'' if row['final'] else ' so far'}"
    elif not row["graded"]:
        rank = "no rank yet"
    chips = f"{row['chips']:,} chips{' net of rebuys' if row.get('rebuys') else ''}"
    grades = f"Skill {row['skill']:+,.1f}, luck {row['luck']:+,.1f}"
    lines = [
        f"{row['name']} {outcome}: {chips} after {row['rounds']:,} rounds, {rank}.",
        f"{grades}{'' if row['graded'] else ' so far: the server is still grading'}.",
    ]
    if row.get("matches"):
        wins = f"{row['wins']:,.1f} wins in {row['matches']:,} matches"
        lines = [f"{row['name']} {outcome}: {wins}, {rank}."]
    if row.get("score") is not None:
        lines.append(_format_score(row))
    if row["endedEarly"]:
        lines.append("The tournament ended early.")
    if row["tooCloseToCall"] and row["rank"] and row["rankRange"][0] == 1:
        lines.append("First place is too close to call.")
    return "\n".join(lines)


def _format_score(row: dict[str, Any]) -> str:
    text = f"Score {round(row['score'], 3):,}"
    if row["scoreMargin"] is not None:
        text += f" +/- {round(row['scoreMargin'], 3):,}"
    best, worst = row["rankRange"] or (0, 0)
    return text + (f", which leaves ranks {best} to {worst} open." if best < worst else ".")
