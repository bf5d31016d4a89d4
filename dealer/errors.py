"""Exceptions whose messages are shown to users."""


class DealerError(ValueError):
    """Invalid input or an expected failure. The command line prints only its message."""


class Refusal(DealerError):
    """A rejected request, which changed no state.

    Args:
        code: A stable identifier for programs to match.
        reason: The message for users.
    """

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason

    def __str__(self) -> str:
        return self.reason
