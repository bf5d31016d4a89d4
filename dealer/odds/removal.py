"""Effects of removal, and how well a counting system's tags follow them."""

import math

from msgspec.structs import replace

from dealer.game.rules import Rules
from dealer.odds.counting import CountingSystem, compute_covariance
from dealer.odds.query import shoe_without
from dealer.odds.values import edge


def compute_removal_effects(rules: Rules) -> list[float]:
    """Return the change in the edge from removing one card of each value, aces first."""
    rules = replace(rules, penetration=0.5)  # One cached edge serves every penetration.
    return [edge(rules, shoe_without(rules, [value])) - edge(rules) for value in range(1, 11)]


def compute_betting_correlation(system: CountingSystem, rules: Rules) -> float:
    """Return the correlation, over a deck's cards, of the tags with the effects of removal."""
    effects = compute_removal_effects(rules)
    variances = system.tag_variance * compute_covariance(effects, effects)
    return compute_covariance(system.tags, effects) / math.sqrt(variances)
