"""House rules, their presets, and table limits."""

import math
import sys
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, field
from msgspec.structs import force_setattr

from dealer.errors import DealerError

Surrender = Literal["none", "early", "late"]
BlackjackPays = Literal["3:2", "6:5", "1:1"]
DoubleOn = Literal["any", "9-11", "10-11"]
RebuyPolicy = Literal["never", "broke", "short"]
PresetName = Literal["challenge", "vegas", "vegas-h17"]

MAX_DECKS = 8
MAX_HANDS = 4
MAX_SEATS = 7
_BOOLEAN_FIELDS = (
    "hit_soft_17",
    "peek",
    "double_after_split",
    "insurance",
    "stand_on_21",
    "resplit_aces",
)
_CHOICE_FIELDS = {"surrender": Surrender, "blackjack_pays": BlackjackPays, "double_on": DoubleOn}


def _encode_always[T](default: T) -> T:
    """Return a field with this default, which `omit_defaults` does not leave out."""
    return field(default_factory=lambda: default)


class Rules(
    Struct,
    frozen=True,
    kw_only=True,
    forbid_unknown_fields=True,
    cache_hash=True,
    omit_defaults=True,
):
    """House rules. An omitted field has its `challenge` value.

    JSON leaves out `double_on` and `resplit_aces` while they have their defaults, because a 1.0.0
    client refuses rules with a field that it does not know.

    Raises:
        DealerError: A field is out of range, or `surrender` conflicts with `peek`.
    """

    decks: Annotated[int, Meta(ge=1, le=MAX_DECKS)] = _encode_always(1)
    hit_soft_17: bool = _encode_always(True)
    peek: bool = _encode_always(False)
    surrender: Surrender = _encode_always("early")
    max_hands: Annotated[int, Meta(ge=1, le=MAX_HANDS)] = _encode_always(1)
    double_after_split: bool = _encode_always(False)
    insurance: bool = _encode_always(False)
    blackjack_pays: BlackjackPays = _encode_always("3:2")
    stand_on_21: bool = _encode_always(False)
    penetration: Annotated[float, Meta(gt=0, le=1)] = _encode_always(33 / 52)
    double_on: DoubleOn = "any"
    resplit_aces: bool = False

    def __post_init__(self) -> None:
        for name, maximum in (("decks", MAX_DECKS), ("max_hands", MAX_HANDS)):
            value = getattr(self, name)
            if type(value) is not int or not 1 <= value <= maximum:
                raise DealerError(
                    f"{name} must be a whole number from 1 to {maximum}, got {value!r}"
                )
        for name in _BOOLEAN_FIELDS:
            if type(value := getattr(self, name)) is not bool:
                raise DealerError(f"{name} must be true or false, got {value!r}")
        for name, choices in _CHOICE_FIELDS.items():
            if (value := getattr(self, name)) not in get_args(choices):
                allowed = ", ".join(get_args(choices))
                raise DealerError(f"{name} must be one of {allowed}, got {value!r}")
        value = self.penetration
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1:
            raise DealerError(f"penetration must be between 0 and 1, got {value!r}")
        if self.surrender == "early" and self.peek:
            raise DealerError("early surrender goes with no peek: set surrender to late or none")
        if self.surrender == "late" and not self.peek:
            raise DealerError("late surrender comes after the peek: set peek to true")
        # `omit_defaults` compares by identity.
        force_setattr(self, "double_on", sys.intern(str(self.double_on)))

    @staticmethod
    def preset(name: str) -> Rules:
        """Return the preset with this name.

        Raises:
            DealerError: `name` is not in `PRESETS`.
        """
        if name not in PRESETS:
            raise DealerError(f"unknown preset {name!r}: use {', '.join(PRESETS)}")
        return PRESETS[name]

    @property
    def name(self) -> str:
        """The preset that these rules equal, or `custom`."""
        return next((name for name, rules in PRESETS.items() if rules == self), "custom")

    @property
    def cut(self) -> int:
        """The shoe is shuffled after a round once this many cards are dealt."""
        return max(1, math.ceil(round(self.penetration * 52 * self.decks, 6)))


def _create_vegas_rules(*, hit_soft_17: bool, surrender: Surrender) -> Rules:
    return Rules(
        decks=6,
        hit_soft_17=hit_soft_17,
        peek=True,
        surrender=surrender,
        max_hands=4,
        double_after_split=True,
        insurance=True,
        stand_on_21=True,
        penetration=0.75,
    )


PRESETS = {
    "challenge": Rules(),
    "vegas": _create_vegas_rules(hit_soft_17=False, surrender="none"),
    "vegas-h17": _create_vegas_rules(hit_soft_17=True, surrender="late"),
}


class TableLimits(Struct, frozen=True, kw_only=True):
    """Each seat's starting chips, wager range, round count, strike limit and rebuy policy."""

    chips: int = 1000
    min_wager: int = 5
    max_wager: int | None = None
    rounds: int = 1000
    strikes: int = 1
    rebuy: RebuyPolicy = "never"
    """When a player gets another `chips`: once `broke`, or once too `short` to play the maximum
    wager with every split, double and insurance."""
