"""Money is counted in tenths of a chip, which makes 3:2, 6:5 and half a wager exact."""

TENTHS_PER_CHIP = 10
INSURANCE_COST = TENTHS_PER_CHIP // 2
"""Tenths staked on insurance for each chip wagered."""
INSURANCE_PAYOUT = 2

type Chips = int | float


def to_chips(tenths: int) -> Chips:
    """Convert tenths to chips: an int when the amount is whole."""
    return tenths / TENTHS_PER_CHIP if tenths % TENTHS_PER_CHIP else tenths // TENTHS_PER_CHIP


def to_tenths(chips: Chips) -> int:
    return round(chips * TENTHS_PER_CHIP)
