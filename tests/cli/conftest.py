import pytest

from tests.bots.support import create_command_runner


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsys):
    return create_command_runner(tmp_path, monkeypatch, capsys)
