"""Seeds, tokens and join codes."""

import hashlib
import hmac
import itertools
import secrets
import uuid

from dealer.errors import Refusal


def generate_seed() -> str:
    return secrets.token_hex(16)


def generate_token() -> str:
    return str(uuid.uuid4())


def hash_token(token: str) -> str:
    """Ignores letter case, because some clients' UUID types print in upper case."""
    return hashlib.sha256(token.strip().lower().encode()).hexdigest()


def are_secrets_equal(given: str, expected: str) -> bool:
    """Compare in constant time."""
    return hmac.compare_digest(given.encode(), expected.encode())


def check_join_code(expected: str | None, code: str | None) -> None:
    """Raise the Refusal `wrong_code` unless `code` is the `expected` one, or none is expected."""
    if expected and not are_secrets_equal(code or "", expected):
        cause = "that join code is wrong" if code else "this tournament needs a join code"
        raise Refusal("wrong_code", f"{cause}: ask the host for it")


def is_guessable(seed: str) -> bool:
    differences = {ord(second) - ord(first) for first, second in itertools.pairwise(seed)}
    return len(seed) < 20 or len(differences) < 10


def check_unguessable(seed: str) -> None:
    """Raise the Refusal `guessable_seed` for a seed that its public hash would give away."""
    if is_guessable(seed):
        raise Refusal(
            "guessable_seed",
            "that seed could be guessed: leave it out, or give 20 or more random characters",
        )
