"""Learn a policy by Monte Carlo control, save it, and enter it in the arena.

Run `python train_policy.py [ROUNDS]`. Afterwards, `dealer arena train_policy.py` plays the policy.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

import gymnasium

from dealer.gym import create_bot
from dealer.study.arena import arena

POLICY_PATH = Path(__file__).with_name("policy.json")
EXPLORATION = 0.15


def get_state(observation):
    """The phase, the total, whether it is soft, and the dealer's up card."""
    return str(observation[:4].tolist())


def choose_best_action(values, observation, mask):
    action_values = values.get(get_state(observation), [0] * len(mask))
    return max(mask.nonzero()[0], key=lambda action: action_values[action])


def train_policy(round_count):
    """Skill is the reward: it has no luck in it, so a few thousand rounds teach a lot."""
    environment = gymnasium.make("dealer/Blackjack-v0", reward="skill")
    action_space = environment.action_space
    action_space.seed(1)
    values, visit_counts = defaultdict(lambda: [0.0] * action_space.n), Counter()
    for index in range(round_count):
        observation, info = environment.reset(seed=None if index else 1)
        visited, is_over = [], False
        while not is_over:
            action = choose_best_action(values, observation, info["action_mask"])
            if action_space.np_random.random() < EXPLORATION:
                action = action_space.sample(info["action_mask"])
                visited.clear()  # Earlier actions are not charged for this experiment.
            visited.append((get_state(observation), action))
            observation, reward, is_over, _, info = environment.step(action)
        for state, action in visited:
            visit_counts[state, action] += 1
            values[state][action] += (reward - values[state][action]) / visit_counts[state, action]
    return values


if __name__ == "__main__":
    POLICY_PATH.write_text(json.dumps(train_policy(int(sys.argv[1]) if sys.argv[1:] else 30_000)))
    for result in arena([__file__, "basic", "mimic"], seed=2).results:
        print(f"{result.name:<14} skill {result.skill:+.1f}, best moves {result.best_share:.1%}")
else:
    saved_values = json.loads(POLICY_PATH.read_text())
    decide = create_bot(
        lambda observation, mask: choose_best_action(saved_values, observation, mask)
    )
