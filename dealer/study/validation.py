"""Argument checks that the simulator and the arena share."""

from contextlib import suppress

from dealer.errors import DealerError


def validate_count(name: str, value: int | float, maximum: int) -> int:
    """Return `value` as an int.

    Raises:
        DealerError: `value`, the parameter `name`, is not a whole number from 1 to `maximum`.
    """
    with suppress(TypeError):
        if 1 <= value <= maximum and value == int(value):
            return int(value)
    raise DealerError(f"{name} must be a whole number from 1 to {maximum:,}, got {value!r}")
