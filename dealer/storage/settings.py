"""A tournament's stored settings. Their annotations also define the options of the CLI and API."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from dealer.game.rules import MAX_SEATS, RebuyPolicy, Rules, TableLimits

MAX_ROUNDS = 1_000_000
MAX_CHIPS = 1_000_000_000
MAX_TIMEOUT = 600
MAX_MATCHES = 20_000

FormatName = Literal["table", "league", "ladder"]
RankBy = Literal["chips", "skill", "wins"]
RoundCount = Annotated[int, Meta(ge=1, le=MAX_ROUNDS, description="Rounds at each table.")]
TimeText = Annotated[str, Meta(max_length=64)]
ChipCount = Annotated[int, Meta(ge=1, le=MAX_CHIPS)]
_DEFAULT_LIMITS = TableLimits()


def describe_field(description: str) -> Meta:
    return Meta(description=description)


class BaseSettings(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """The fields that the stored settings share with the host's options."""

    title: Annotated[str, Meta(max_length=80), describe_field("A name for the event.")] = ""
    format: Annotated[
        FormatName, describe_field("One sitting, a league of short matches, or a practice ladder.")
    ] = "table"
    matches: Annotated[
        int,
        Meta(ge=1, le=MAX_MATCHES),
        describe_field("Matches that each entrant of a league plays."),
    ] = 500
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS), describe_field("Players at a table.")] = 4
    chips: Annotated[ChipCount, describe_field("Each player's starting stack.")] = (
        _DEFAULT_LIMITS.chips
    )
    min_wager: Annotated[ChipCount, describe_field("The smallest wager.")] = (
        _DEFAULT_LIMITS.min_wager
    )
    max_wager: Annotated[ChipCount | None, describe_field("The largest wager.")] = None
    timeout: Annotated[
        float, Meta(ge=0, le=MAX_TIMEOUT), describe_field("Seconds for a decision; 0 for no clock.")
    ] = 10
    strikes: Annotated[
        int, Meta(ge=1, le=MAX_ROUNDS), describe_field("Missed decisions that put a player out.")
    ] = _DEFAULT_LIMITS.strikes
    time_bank: Annotated[
        float,
        Meta(ge=0, le=1e6),
        describe_field("Seconds for all of a player's decisions; 0 for no bank."),
    ] = 0
    rebuy: Annotated[
        RebuyPolicy,
        describe_field("When a player gets another stack. Ranked by skill, it is always short."),
    ] = "never"
    pace: Annotated[
        float, Meta(ge=0, le=60), describe_field("Seconds between moves, for spectators.")
    ] = 0
    allow_advice: Annotated[
        bool, describe_field("Keep advice on while a hosted tournament runs.")
    ] = False
    grace: Annotated[
        float,
        Meta(ge=0, le=1e7),
        describe_field(
            "Seconds that an idle league waits for absent entrants before they forfeit."
        ),
    ] = 120
    guests: Annotated[bool, describe_field("Let players join who are not teams.")] = False
    top: Annotated[
        Annotated[int, Meta(ge=1, le=2000)] | None,
        describe_field("Enter only this many leaders of an earlier tournament."),
    ] = None
    from_: Annotated[
        Annotated[int, Meta(ge=1, le=2**40)] | None,
        describe_field("The number of that tournament. By default, the current one."),
    ] = field(default=None, name="from")
    start_at: Annotated[
        TimeText | None, describe_field("When to start: a time such as 15:00, or +10m.")
    ] = None
    end_at: Annotated[TimeText | None, describe_field("When to end, in the same way.")] = None


class TournamentSettings(BaseSettings, frozen=True, kw_only=True):
    """A tournament's public settings."""

    rules: Rules
    rounds: RoundCount = _DEFAULT_LIMITS.rounds
    rank_by: RankBy = "chips"

    def describe_classic_obstacle(self) -> str | None:
        """Return why the classic routes cannot play this tournament, or None if they can."""
        if self.format != "table":
            return f"classic bots cannot play a {self.format}"
        rules = self.rules
        features = {
            "a peek": rules.peek,
            "insurance": rules.insurance,
            "splits": rules.max_hands > 1,
            "stand_on_21": rules.stand_on_21,
            "restricted doubles": rules.double_on != "any",
        }
        causes = ", ".join(name for name, is_present in features.items() if is_present)
        return f"classic bots cannot play rules with {causes}" if causes else None

    @property
    def limits(self) -> TableLimits:
        return TableLimits(**{name: getattr(self, name) for name in TableLimits.__struct_fields__})
