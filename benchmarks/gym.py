"""Steps a second of the Gymnasium environment, beside Gymnasium's own Blackjack-v1."""

import random
import time

import gymnasium

from benchmarks.measure import print_result
from dealer.gym import ENVIRONMENT_ID

STEP_COUNT = 200_000
WAGER_ACTION = 7


def measure_rates(environment, step_count, has_wagers):
    """Hit or stand at random. Return steps and rounds for each CPU second, resets included."""
    actions = random.Random(1).choices((0, 1), k=step_count)
    environment.reset(seed=1)
    is_over, round_count, started_at = True, 0, time.process_time()
    for action in actions:
        _, _, is_over, _, _ = environment.step(WAGER_ACTION if is_over and has_wagers else action)
        if is_over:
            environment.reset()
            round_count += 1
    seconds = time.process_time() - started_at
    return step_count / seconds, round_count / seconds


def main():
    peer = max(measure_rates(gymnasium.make("Blackjack-v1"), STEP_COUNT, False) for _ in range(3))
    print_result("Gymnasium's Blackjack-v1", f"{peer[0]:,.0f} steps/s, {peer[1]:,.0f} rounds/s")
    for rules, reward in [("challenge", "chips"), ("vegas", "chips"), ("challenge", "skill")]:
        environment = gymnasium.make(ENVIRONMENT_ID, rules=rules, reward=reward)
        step_count = STEP_COUNT if reward == "chips" else STEP_COUNT // 50
        steps, rounds = max(measure_rates(environment, step_count, True) for _ in range(3))
        value = f"{steps:,.0f} steps/s, {steps / peer[0]:.2f}x; {rounds:,.0f} rounds/s"
        print_result(
            f"{ENVIRONMENT_ID}, {rules}, reward {reward}", value, "2x" * (reward == "chips")
        )


if __name__ == "__main__":
    main()
