"""Environment variables of child processes."""

HOST_TOKEN_VARIABLE = "DEALER_HOST_TOKEN"
"""Removed from the environment of every bot and worker process."""
FIXED_HASH_SEED = {"PYTHONHASHSEED": "0"}
"""Makes a set of strings iterate in the same order in every Python process."""
