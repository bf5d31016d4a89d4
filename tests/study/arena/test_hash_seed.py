"""A bot that iterates a set of strings gets the same order wherever it runs."""

import os
import shlex
import subprocess
import sys

import pytest

from dealer.study.arena import arena
from harness.command import ROOT, create_environment, run_dealer
from tests.bots.support import write_bot
from tests.execution import support

start_dask = support.start_dask

PRINT_ORDER = "print(''.join(set('abcdefghijklmnop')))"
SETTINGS = {"rounds": 1, "seed": 1, "grade": False, "jobs": 1}


@pytest.fixture(scope="module")
def expected_order():
    command = [sys.executable, "-c", PRINT_ORDER]
    return subprocess.check_output(command, text=True, env=create_environment(PYTHONHASHSEED=0))


@pytest.fixture
def bot(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    return write_bot(tmp_path / "sets.py", top=PRINT_ORDER)


@pytest.mark.parametrize("caller_seed", [None, "random"])
def test_from_python_with_the_environment_restored(
    bot, expected_order, capsys, monkeypatch, caller_seed
):
    if caller_seed:
        monkeypatch.setenv("PYTHONHASHSEED", caller_seed)
    arena(bot, **SETTINGS)
    assert capsys.readouterr().err == expected_order
    assert os.environ.get("PYTHONHASHSEED") == caller_seed


def test_from_an_interpreter_that_ignores_the_environment(bot, expected_order):
    code = f"from dealer.study.arena import arena; arena({bot!r}, **{SETTINGS})"
    command = [sys.executable, "-E", "-c", code]
    process = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert process.stderr == expected_order


def test_from_the_command_line(bot, expected_order):
    process = run_dealer("arena", bot, "--rounds", 1, "--no-grade", PYTHONHASHSEED="random")
    assert process.stderr == expected_order


def test_a_command_bot(bot, expected_order, capsys):
    arena(shlex.join([sys.executable, "-c", PRINT_ORDER]), **SETTINGS)
    assert capsys.readouterr().err == expected_order


def test_on_a_cluster(bot, expected_order, capsys, start_dask, tmp_path):
    _, address = support.start_scheduler(start_dask, tmp_path / "scheduler.json")
    start_dask("worker", address, "--nthreads", "1", "--no-nanny")
    arena(bot, **SETTINGS, cluster=address)
    assert expected_order in capsys.readouterr().err
