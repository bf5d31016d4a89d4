"""Exact odds. Numba and NumPy are imported by the first call that needs them, and not before."""

from dealer.odds.progress import silence
from dealer.odds.query import shoe_without
from dealer.odds.values import Chances, best_move, chances, dealer_totals, edge, insurance, price

__all__ = [
    "Chances",
    "best_move",
    "chances",
    "dealer_totals",
    "edge",
    "insurance",
    "price",
    "shoe_without",
    "silence",
]
