"""What a host chooses for a tournament. The command line and the API both come from these types."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from dealer.bots.house import HOUSE_BOT_NAMES, HouseBotName
from dealer.errors import Refusal
from dealer.game.rules import PRESETS, PresetName, Rules, TableLimits
from dealer.storage.settings import (
    MAX_CHIPS,
    MAX_ROUNDS,
    BaseSettings,
    RankBy,
    TournamentSettings,
    describe_field,
)
from dealer.tournament.names import has_control_characters
from dealer.tournament.times import resolve_time

MAX_BOTS = 1000
"""House bots in one request."""
MATCH_ROUNDS = 30
SKILL_SPREAD = 10
"""Ranked by skill, the maximum wager is this many minimums unless it is set."""

Seed = Annotated[str, Meta(min_length=1, max_length=200)]


class TournamentOptions(BaseSettings, frozen=True, kw_only=True):
    """A tournament to open. A field left out has the value that the server was launched with."""

    rules: Annotated[
        Rules | PresetName, describe_field("A preset's name, or rules of your own.")
    ] = "challenge"
    rounds: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_ROUNDS)] | None,
        describe_field("Rounds at each table. By default 1000, or 30 in a league or a ladder."),
    ] = None
    rank_by: Annotated[
        RankBy | None,
        describe_field("The figure that ranks. By default chips, or wins in a league or a ladder."),
    ] = None
    seed: Annotated[Seed | None, describe_field("Repeats the same shoes. Random unless given.")] = (
        None
    )
    code: Annotated[
        Annotated[str, Meta(max_length=64)] | None,
        describe_field("What entrants must give to join: letters, digits, - and _."),
    ] = None
    bots: Annotated[
        tuple[HouseBotName, ...],
        Meta(max_length=MAX_BOTS),
        describe_field(f"House bots to seat: {', '.join(HOUSE_BOT_NAMES)}."),
    ] = ()

    def apply_changes(self, changes: dict[str, Any]) -> TournamentOptions:
        """Return a copy with `changes`, whose keys are as in JSON.

        Raises:
            Refusal: `invalid_request`, for an unknown key or an invalid value.
        """
        try:
            return msgspec.convert(
                msgspec.to_builtins(self) | changes, TournamentOptions, strict=False
            )
        except msgspec.ValidationError as error:
            raise Refusal("invalid_request", f"invalid settings: {error}") from None

    def derive(self, changes: dict[str, Any]) -> TournamentOptions:
        """As `apply_changes`, for one tournament that starts from the server's options.

        Raises:
            Refusal: `invalid_request`, or `bad_settings` for a change that would have no effect.
        """
        inherited = {"bots": ()} if changes.get("top") else {}
        options = self.apply_changes(inherited | changes)
        for name in ("matches", "grace"):
            if options.format != "league" and getattr(options, name) != getattr(self, name):
                reason = f"{name} has no effect unless the format is league"
                raise Refusal("bad_settings", reason)
        return options

    def resolve_settings(self) -> TournamentSettings:
        """Fill in the defaults that depend on other options.

        Raises:
            Refusal: `bad_settings`, for options that contradict each other.
        """
        fields = {name: getattr(self, name) for name in BaseSettings.__struct_fields__}
        is_table = self.format == "table"
        fields["rounds"] = self.rounds or (TableLimits().rounds if is_table else MATCH_ROUNDS)
        fields["rank_by"] = self.rank_by or ("chips" if is_table else "wins")
        if self.rank_by == "skill" and self.max_wager is None:
            fields["max_wager"] = min(SKILL_SPREAD * self.min_wager, MAX_CHIPS)
        elif not is_table and self.max_wager is None:
            fields["max_wager"] = max(self.min_wager, self.chips // 2)
        for name in ("start_at", "end_at"):
            fields[name] = resolve_time(name, fields[name]) if fields[name] else None
        if fields["start_at"] and fields["end_at"] and fields["end_at"] < fields["start_at"]:
            raise Refusal("bad_settings", f"end_at must not be before start_at, got {self.end_at}")
        if (self.format, self.rank_by) in (("table", "wins"), ("ladder", "skill")):
            raise Refusal("bad_settings", f"a {self.format} cannot be ranked by {self.rank_by}")
        if self.from_ and not self.top:
            raise Refusal("bad_settings", "from has no effect without top")
        if self.rank_by == "skill":
            fields["rebuy"] = "short"
        if self.min_wager > min(self.chips, self.max_wager or self.chips):
            reason = (
                "the minimum wager must not be above the starting chips or the maximum wager, "
                f"got {self.min_wager}"
            )
            raise Refusal("bad_settings", reason)
        if has_control_characters(self.title):
            raise Refusal("bad_settings", "a title must have no control characters")
        if not re.fullmatch("[A-Za-z0-9_-]*", self.code or ""):
            raise Refusal("bad_settings", "a join code must have only A-Z, a-z, 0-9, - and _")
        return TournamentSettings(rules=resolve_rules(self.rules), **fields)


def resolve_rules(choice: Rules | PresetName) -> Rules:
    return choice if isinstance(choice, Rules) else PRESETS[choice]
