"""How good is this bot, and is it really better than that one?

from dealer.study.arena import arena

arena(["bot.py", "basic"], rounds=10_000, seed=1)
"""

from dealer.study.arena.league_run import league
from dealer.study.arena.results import Arena, Failure, Lead, League, Result
from dealer.study.arena.run import arena

__all__ = ["Arena", "Failure", "Lead", "League", "Result", "arena", "league"]
