"""Running the real `dealer` command."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
DEALER = [sys.executable, "-m", "dealer"]


def create_environment(**extra):
    """The environment without the user's own dealer settings."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("DEALER_") and k != "PORT"}
    return kept | {name: str(value) for name, value in extra.items()}


def run_dealer(*args, cwd=None, timeout=180, **env):
    """Run the real command, and return its CompletedProcess with text output."""
    return subprocess.run(
        [*DEALER, *map(str, args)],
        capture_output=True,
        text=True,
        cwd=cwd,
        timeout=timeout,
        env=create_environment(**env),
    )
