"""Every /v1 route. Importing a module of routes registers them with `api`."""

from dealer.web.v1 import advice, contests, history, host, players, teams, tournaments, turns
from dealer.web.v1.operation import api

__all__ = [
    "advice",
    "api",
    "contests",
    "history",
    "host",
    "players",
    "teams",
    "tournaments",
    "turns",
]
