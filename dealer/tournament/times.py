"""Timestamps, and the start and end times that a host types."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from dealer.errors import Refusal

_UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_DURATION_PART = re.compile(r"(\d{1,6}(?:\.\d+)?) ?([dhms])")


def get_timestamp() -> str:
    return format_time(datetime.now(UTC))


def format_time(moment: datetime) -> str:
    """Every timestamp has this one format, in UTC, so timestamps compare as strings."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def resolve_time(name: str, text: str) -> str:
    """Return the timestamp of a time with a zone, a local time, a time today, or a delay.

    Raises:
        Refusal: `bad_settings`, naming the option `name`.
    """
    value = text.strip().lower()
    with suppress(ValueError, OverflowError):
        if re.fullmatch(rf"\+(?: ?{_DURATION_PART.pattern})+", value):
            parts = _DURATION_PART.findall(value)
            seconds = sum(float(count) * _UNIT_SECONDS[unit] for count, unit in parts)
            return format_time(datetime.now(UTC) + timedelta(seconds=seconds))
        if re.match(r"\d\d?:", value):
            clock_time = time.fromisoformat(re.sub(r"^(\d):", r"0\1:", value).upper())
            return format_time(datetime.combine(date.today(), clock_time))
        if ":" in value:
            return format_time(datetime.fromisoformat(value.upper()))
    raise Refusal(
        "bad_settings",
        f"{name} must be a time such as 2027-03-06T15:00Z, 2027-03-06 15:00, 15:00 or +10m, "
        f"got {text!r}",
    )
