"""Kill the server at random moments in a 20-bot tournament: python -m benchmarks.soak [KILLS]"""

import sys
import tempfile
import time

from harness.crashes import run_kill_cycles

if __name__ == "__main__":
    kill_count = int(sys.argv[1]) if sys.argv[1:] else 50
    with tempfile.TemporaryDirectory() as directory:
        move_count, audit = run_kill_cycles(directory, kill_count, seed=time.time_ns())
    print(f"{kill_count} kills: {move_count} moves stored, {audit.rounds} rounds verified")
