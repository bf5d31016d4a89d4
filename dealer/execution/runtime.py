"""What background work needs from the server's event loop."""

from collections.abc import Callable


class Runtime:
    """These defaults suit real threads. A server with an event loop replaces these attributes."""

    def __init__(self) -> None:
        self.defer: Callable[[str], object] = lambda _: None
        """Waits until background work of the named kind may run. The caller holds no lock."""
        self.wait_for_idle: Callable[[], object] = lambda: None
        """Waits briefly while other requests are ready to run. The caller holds no lock."""
        self.run_blocking: Callable[[Callable[[], None]], object] = lambda function: function()
        """Calls a function that blocks in the kernel, while other requests go on."""
