"""Assigning entrants to the tables of a `table` tournament."""

import math
import uuid
from collections.abc import Sequence

from msgspec.structs import replace

from dealer.errors import Refusal
from dealer.storage.records import EntrantRecord, MatchRecord, SeatRecord


def create_table(number: int) -> MatchRecord:
    return MatchRecord(str(uuid.uuid4()), number, ())


def balance_tables(
    tables: Sequence[MatchRecord], entrants: Sequence[EntrantRecord], size: int
) -> list[MatchRecord]:
    """Seat `entrants` at the fewest tables of up to `size`, whose sizes differ by one at most.

    An entrant keeps their table where that allows. A `pinned` one always does.

    Raises:
        Refusal: `bad_settings`, if a table has more pinned entrants than seats.
    """
    pinned = {entrant.id for entrant in entrants if entrant.pinned}
    used_count = math.ceil(len(entrants) / size)
    tables = [*tables, *map(create_table, range(len(tables) + 1, used_count + 1))]
    by_size = sorted(tables, key=lambda table: -len(table.seats))
    base, remainder = divmod(len(entrants), max(1, used_count))
    targets = {t.number: base + (i < remainder) for i, t in enumerate(by_size[:used_count])}
    seats: dict[int, list[SeatRecord]] = {}
    for table in tables:
        fixed = [seat for seat in table.seats if seat.entrant in pinned]
        if len(fixed) > size:
            reason = f"table {table.number} has {len(fixed)} classic bots, which cannot be moved"
            raise Refusal("bad_settings", reason)
        movable = [seat for seat in table.seats if seat.entrant not in pinned]
        kept = fixed + movable[: max(0, targets.get(table.number, 0) - len(fixed))]
        seats[table.number] = [seat for seat in table.seats if seat in kept]
    seated = {seat.entrant for table_seats in seats.values() for seat in table_seats}
    vacancies = (n for n, target in targets.items() for _ in range(target - len(seats[n])))
    unseated = (entrant for entrant in entrants if entrant.id not in seated)
    for entrant, number in zip(unseated, vacancies, strict=False):
        seats[number].append(SeatRecord(entrant.id, entrant.name))
    return [replace(table, seats=tuple(seats[table.number])) for table in tables]
