"""Output in encodings that cannot represent every name."""

import json
import shutil
import subprocess
from codecs import BOM_UTF8

import pytest

from harness.command import DEALER, ROOT, create_environment

NAME = "李雷é"
each_encoding = pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])


def capture_stdout(*args, cwd=None, **env):
    command = [*DEALER, *map(str, args)]
    result = subprocess.run(command, capture_output=True, cwd=cwd, env=create_environment(**env))
    assert result.returncode == 0, result.stderr
    return result.stdout


@each_encoding
def test_a_study_prints_and_writes_csv_for_excel(encoding, tmp_path):
    shutil.copy(ROOT / "tests/data/chart_vegas_h17.csv", tmp_path / f"{NAME}.csv")
    options = ["--strategy", f"{NAME}.csv", "--rounds", 1000, "--by-count", "--csv", "out.csv"]
    output = capture_stdout("study", *options, cwd=tmp_path, PYTHONIOENCODING=encoding)
    assert b"standard error" in output
    assert b"\\u2500" not in output
    table = (tmp_path / "out.csv").read_bytes()
    assert table.startswith(BOM_UTF8 + b"strategy,")
    assert NAME.encode() in table


@each_encoding
def test_standings_print_as_text_json_and_csv(encoding, serve):
    server = serve()
    server.join(NAME)
    env = {
        "DEALER_URL": server.url,
        "PYTHONIOENCODING": encoding,
        "XDG_DATA_HOME": server.directory,
    }
    assert b"1 entered" in capture_stdout("host", "standings", **env)
    report = json.loads(capture_stdout("host", "standings", "--json", **env).decode(encoding))
    assert report["standings"][0]["name"] == NAME
    table = capture_stdout("host", "standings", "--csv", **env)
    assert table.startswith(BOM_UTF8 + b"rank,")
    assert NAME.encode() in table


def test_a_seed_survives_an_ascii_locale(tmp_path):
    options = ["--strategy", "mimic", "--rounds", 10, "--seed", NAME, "--csv", "out.csv", "--json"]
    output = capture_stdout("study", *options, cwd=tmp_path, LC_ALL="C", PYTHONUTF8=0)
    assert json.loads(output)[0]["seed"] == NAME
    assert NAME.encode() in (tmp_path / "out.csv").read_bytes()
