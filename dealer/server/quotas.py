"""The quotas on connections and on buffered bytes, and which connection is closed past them."""

from collections import Counter
from collections.abc import Hashable
from typing import Protocol

from dealer.web.auth import HOST
from dealer.web.load import LoadMeter

MAX_ANONYMOUS_CONNECTIONS = 3000
MAX_PLAYER_CONNECTIONS = 32
MAX_BUFFERED_BYTES = 32 << 20


class Sheddable(Hashable, Protocol):
    address: str
    is_busy: bool
    """Whether it has a request that is queued or being served."""
    owner: str | None
    """HOST or a player's key, if it has carried their token."""

    def close(self) -> None: ...


class ConnectionQuotas:
    """A new connection is always accepted. Past a quota, an anonymous one is closed to make room.

    Anonymous connections are grouped by address and by whether they are busy, and the largest
    group loses its oldest. So there is no limit for an address, and yet one cannot take every slot.

    Args:
        capacity: How many connections the process can hold.
        is_hosted: Whether the quotas for anonymous clients and for each player apply.
    """

    def __init__(self, capacity: int, is_hosted: bool, meter: LoadMeter) -> None:
        self._capacity = meter.connection_limit = capacity
        self._anonymous_limit = MAX_ANONYMOUS_CONNECTIONS if is_hosted else capacity
        self._player_limit = MAX_PLAYER_CONNECTIONS if is_hosted else capacity
        self._meter = meter
        self._anonymous: dict[Hashable, dict[Sheddable, None]] = {}
        self._owned: dict[Hashable, dict[Sheddable, None]] = {}
        self._owned_count = 0
        self.group_keys: dict[Sheddable, Hashable] = {}
        """Every open connection, with the key of its group."""
        self._buffers: dict[Sheddable, tuple[int, int]] = {}
        self._buffer_users: Counter[int] = Counter()
        self._buffered_bytes = 0

    def add_connection(self, connection: Sheddable) -> None:
        self._join_group(connection)
        count = self._meter.connection_count = len(self.group_keys)
        if count > self._capacity or count - self._owned_count > self._anonymous_limit:
            self.shed_anonymous()

    def remove_connection(self, connection: Sheddable) -> None:
        self._leave_group(connection)
        self.release_buffer(connection)
        self._meter.connection_count = len(self.group_keys)

    def regroup(self, connection: Sheddable) -> None:
        """Make the connection the newest of the group that its state now puts it in."""
        self._leave_group(connection)
        self._join_group(connection)

    def set_owner(self, connection: Sheddable, owner: str | None) -> bool:
        """Return False, and change nothing, if all of a player's quota is busy."""
        owned = self._owned.get(owner, ())
        if owner != HOST and len(owned) >= self._player_limit:
            if (idle := next((each for each in owned if not each.is_busy), None)) is None:
                return False
            self.shed(idle, "player_connections")
        self._leave_group(connection)
        connection.owner = owner
        self._join_group(connection)
        return True

    def shed_anonymous(self) -> None:
        if self._anonymous:
            largest_group = max(self._anonymous.values(), key=len)
            self.shed(next(iter(largest_group)), "anonymous_connections")

    def shed(self, connection: Sheddable, cause: str) -> None:
        self._meter.shed[cause] += 1
        connection.close()

    def hold_buffer(self, connection: Sheddable, buffer: object, size: int) -> None:
        """Count memory that waits for a client. A buffer that several hold counts once."""
        self.release_buffer(connection)
        if connection.owner == HOST:
            return
        self._buffers[connection] = id(buffer), size
        self._buffer_users[id(buffer)] += 1
        self._buffered_bytes += size * (self._buffer_users[id(buffer)] == 1)
        while self._buffered_bytes > MAX_BUFFERED_BYTES and len(self._buffers) > 1:
            self.shed(next(iter(self._buffers)), "slow_connections")

    def release_buffer(self, connection: Sheddable) -> None:
        if held := self._buffers.pop(connection, None):
            key, size = held
            self._buffer_users[key] -= 1
            if not self._buffer_users[key]:
                del self._buffer_users[key]
                self._buffered_bytes -= size

    def _join_group(self, connection: Sheddable) -> None:
        key = self.group_keys[connection] = connection.owner or (
            connection.address,
            connection.is_busy,
        )
        groups = self._owned if connection.owner else self._anonymous
        groups.setdefault(key, {})[connection] = None
        self._owned_count += bool(connection.owner)

    def _leave_group(self, connection: Sheddable) -> None:
        key = self.group_keys.pop(connection)
        groups = self._owned if connection.owner else self._anonymous
        del groups[key][connection]
        if not groups[key]:
            del groups[key]
        self._owned_count -= bool(connection.owner)
