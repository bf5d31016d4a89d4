import re
import shutil
import statistics
import subprocess
import sys

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from dealer.gym import ENVIRONMENT_ID, create_bot
from harness.command import ROOT, create_environment
from tests.bots.support import play_rounds


def choose_by_checksum(observation, mask):
    legal = mask.nonzero()[0]
    return legal[int(observation.sum()) % len(legal)]


def play_episodes(environment, count, seed=1):
    """Return each episode's reward and chips won."""
    results = []
    for index in range(count):
        (observation, info), is_over = environment.reset(seed=None if index else seed), False
        while not is_over:
            assert observation in environment.observation_space
            assert environment.unwrapped.action_masks().tolist() == info["action_mask"].tolist()
            action = choose_by_checksum(observation, info["action_mask"])
            observation, reward, is_over, _, info = environment.step(action)
        results.append((reward, info["net"]))
    return results


@pytest.mark.parametrize(
    "options", [{}, {"rules": "vegas-h17", "wagers": [5, 50], "reward": "skill"}]
)
def test_environment_passes_gymnasiums_checks(options):
    check_env(gymnasium.make(ENVIRONMENT_ID, **options).unwrapped, skip_render_check=True)


def test_policy_wins_the_same_chips_in_the_environment_and_as_a_bot():
    environment = gymnasium.make(ENVIRONMENT_ID, rules="vegas-h17", wagers=[5, 20])
    rewards = [reward for reward, _ in play_episodes(environment, 400)]
    decide = create_bot(choose_by_checksum, [5, 20])
    records = play_rounds(decide, "1", rules="vegas-h17", rounds=400, chips=10**6)
    assert rewards == [record.players[0].net / 5 for record in records]
    assert {"split", "insure"} <= {step.action for record in records for step in record.steps}


def test_skill_has_the_mean_of_the_chips_won_and_less_variance():
    skills, nets = zip(
        *play_episodes(gymnasium.make(ENVIRONMENT_ID, reward="skill"), 1000), strict=True
    )
    profits = [net / 5 for net in nets]
    assert statistics.mean(skills) == pytest.approx(statistics.mean(profits), abs=0.1)
    assert statistics.variance(skills) < statistics.variance(profits) / 2


def test_example_trains_a_policy_that_beats_mimic_in_the_arena(tmp_path):
    shutil.copy(ROOT / "examples/train_policy.py", tmp_path)
    command, env = [sys.executable, "train_policy.py", "6000"], create_environment(PYTHONPATH=ROOT)
    output = subprocess.check_output(command, cwd=tmp_path, env=env, text=True)
    assert re.findall(r"^\w+", output, re.MULTILINE) == ["basic", "train_policy", "mimic"]
