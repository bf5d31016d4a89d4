"""A contest's stages, before any of them is opened."""

from msgspec import Struct
from msgspec.structs import replace

from dealer.errors import DealerError
from dealer.tournament.credentials import check_unguessable
from dealer.tournament.options import TournamentOptions

MAX_STAGES = 16


class ContestPlan(Struct, frozen=True):
    """A contest as its config file states it. In a stage, `from` is an earlier stage's number."""

    title: str
    stages: tuple[TournamentOptions, ...]

    def validate(self, hosted: bool) -> None:
        """Raises DealerError, naming the stage, for whatever would fail later."""
        if not 1 <= len(self.stages) <= MAX_STAGES:
            raise DealerError(f"a contest has 1 to {MAX_STAGES} stages, got {len(self.stages)}")
        for number, options in enumerate(self.stages, 1):
            try:
                source = self.find_source_stage(number)
                replace(options, from_=source).resolve_settings()
                if hosted and options.seed:
                    check_unguessable(options.seed)
            except DealerError as error:
                raise DealerError(f"stage {number}: {error}") from None

    def find_source_stage(self, number: int) -> int | None:
        """Return the number of the stage whose leaders enter stage `number`, if it has `top`."""
        options = self.stages[number - 1]
        if options.top is None:
            return options.from_
        ranked = [
            n for n, each in enumerate(self.stages[: number - 1], 1) if each.format != "ladder"
        ]
        if options.from_ and options.from_ >= number:
            raise DealerError(f"from must be the number of an earlier stage, got {options.from_}")
        if not (options.from_ or ranked):
            raise DealerError("top needs an earlier stage that is not a ladder")
        return options.from_ or ranked[-1]
