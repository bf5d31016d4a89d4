"""The launch policy: the server's mode, and what becomes of each unfinished tournament."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

type LaunchAction = Literal["resume", "adopt", "reseed", "reconfigure", "end", "delete"]
"""`adopt` makes a tournament hosted, and `reseed` also replaces its seed. `reconfigure` applies
the launch's options to an unused tournament, which keeps its id, number and commitment."""


class LaunchCandidate(Struct, frozen=True):
    """What the policy knows about an unfinished tournament."""

    id: str
    hosted: bool | None
    """None for a tournament from a format 1 journal, which did not record the mode."""
    is_started: bool
    is_stage: bool
    """A contest's config file opened it."""
    is_unused: bool
    """A launch opened it, and since then no player has joined and the host has not acted on it."""
    is_superseded: bool
    """A launch opened it, no player has joined, and a newer tournament exists."""
    has_secret_seed: bool
    """Its seed is not guessable, and no other tournament or practice table has had it."""


class LaunchPlan(Struct, frozen=True):
    hosted: bool
    actions: dict[str, LaunchAction]
    """By tournament id."""
    opens_tournament: bool


def plan_launch(
    candidates: Sequence[LaunchCandidate], *, hosted: bool, resume: bool, has_options: bool
) -> LaunchPlan:
    """Decide a launch. No hosted event is ended, and none is dealt from a known seed.

    Args:
        candidates: The unfinished tournaments, without practice tables.
        hosted: Whether the command line, the address or the environment asks for hosted mode.
        resume: Whether `--resume` was given and the journal has a tournament to resume.
        has_options: Whether the launch sets any tournament option.
    """

    def is_obsolete(candidate: LaunchCandidate) -> bool:
        return candidate.is_unused and candidate.is_superseded

    def requires_hosted_mode(candidate: LaunchCandidate) -> bool:
        if candidate.hosted is None:
            return candidate.has_secret_seed and not (resume or candidate.is_unused)
        return candidate.hosted and not is_obsolete(candidate)

    def choose_hosted_action(candidate: LaunchCandidate) -> LaunchAction:
        if is_obsolete(candidate):
            return "delete"
        if candidate.is_unused and hosted and not resume:
            if candidate.hosted is False or not candidate.has_secret_seed:
                return "delete"
            if has_options:
                return "reconfigure"
        if candidate.hosted:
            return "resume"
        if candidate.has_secret_seed:
            return "adopt"
        if not candidate.is_started:
            return "reseed"
        return "resume" if candidate.hosted is None else "end"

    def choose_practice_action(candidate: LaunchCandidate) -> LaunchAction:
        if candidate.is_stage or (resume and not is_obsolete(candidate)):
            return "resume"
        return "delete" if candidate.is_unused else "end"

    def becomes_current(candidate: LaunchCandidate) -> bool:
        action = actions[candidate.id]
        if action in ("end", "delete") or candidate.is_superseded:
            return False
        return not is_hosted or action != "resume" or bool(candidate.hosted)

    is_hosted = hosted or any(map(requires_hosted_mode, candidates))
    choose_action = choose_hosted_action if is_hosted else choose_practice_action
    actions = {candidate.id: choose_action(candidate) for candidate in candidates}
    is_resumed = resume and "end" not in actions.values()
    return LaunchPlan(is_hosted, actions, not (is_resumed or any(map(becomes_current, candidates))))
