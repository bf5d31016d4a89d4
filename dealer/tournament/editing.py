"""Changing the options of a tournament that has not started."""

import msgspec
from msgspec.structs import asdict, replace

from dealer.errors import Refusal
from dealer.storage import statements
from dealer.storage.records import TournamentRecord
from dealer.tournament.catalog import TournamentCatalog
from dealer.tournament.factory import TournamentFactory
from dealer.tournament.match import create_stored_match
from dealer.tournament.options import TournamentOptions
from dealer.tournament.seating import balance_tables
from dealer.tournament.tournament import Tournament


def get_stored_options(record: TournamentRecord) -> TournamentOptions:
    """Return the options that a tournament was opened with, with its times resolved."""
    settings = record.settings
    options = TournamentOptions(**asdict(settings))
    if record.options:
        options = msgspec.convert(record.options, TournamentOptions)
    times = {"start_at": settings.start_at, "end_at": settings.end_at}
    return replace(options, **times, code=record.code, seed=None, bots=())


def edit_tournament(
    catalog: TournamentCatalog,
    factory: TournamentFactory,
    tournament: Tournament,
    options: TournamentOptions,
) -> Tournament:
    """Apply `options`, keeping the entrants and their tokens. Return the reloaded tournament.

    Raises:
        Refusal: `wrong_state`, `bad_settings`, `guessable_seed` or `used_seed`.
    """
    old = tournament.record
    if old.state != "open":
        raise Refusal("wrong_state", f"cannot edit a tournament that is {old.state}")
    settings = options.resolve_settings()
    if (settings.top, settings.from_) != (old.settings.top, old.settings.from_):
        raise Refusal("bad_settings", "top and from cannot be edited: open another tournament")
    entrants = [entrant.record for entrant in tournament.roster]
    classic_names = [each.name for each in entrants if each.pinned or each.game_id]
    if classic_names and (obstacle := settings.describe_classic_obstacle()):
        raise Refusal("bad_settings", f"{classic_names[0]} is a classic bot, and {obstacle}")
    if options.seed:
        factory.check_seed(options.seed, old.id)
    record = replace(
        old,
        settings=settings,
        options=msgspec.to_builtins(replace(options, seed=None)),
        code=options.code or None,
        seed=options.seed or old.seed,
        host_managed=True,
    )
    tables = [match.stored.record for match in tournament.matches.values()]
    writes = statements.delete_matches(old.number, [table.number for table in tables])
    if settings.format == "table":
        if (settings.seats, "table") != (old.settings.seats, old.settings.format):
            tables = balance_tables(tables, entrants, settings.seats)
        for table in tables:
            writes += statements.save_stored_match(old.number, create_stored_match(settings, table))
    factory.store_tournament(record, *writes)
    catalog.unload(tournament)
    return catalog.load(record)
