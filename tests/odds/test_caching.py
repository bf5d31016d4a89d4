"""The disk cache of compiled code, as seen by one process after another.

These also cover the contact with Numba's private classes: run them before raising its version cap.
"""

import shutil
import subprocess
import sys

import pytest

from harness.command import ROOT, create_environment

CORRUPTIONS = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: b"\xff" * len(data),
    "zeroed": lambda data: data[:100] + bytes(200) + data[300:],
    "patched": lambda data: data.replace((123456).to_bytes(4, "little"), b"\x01\x02\x03\x00"),
}
FUNCTION_NAMES = [
    f"{corruption}_{suffix}" for corruption in CORRUPTIONS for suffix in ("nbi", "nbc")
]
LIMIT_FILE_SIZE = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"


def run_python(directory, code):
    env = create_environment(NUMBA_CACHE_DIR=directory / "cache", PYTHONPATH=ROOT)
    process = subprocess.run(
        [sys.executable, "-B", "-c", code], capture_output=True, text=True, cwd=directory, env=env
    )
    assert (process.returncode, process.stderr) == (0, "")
    return process.stdout.split()


def write_package(directory, function_names, constant):
    """Each function returns a constant that is defined two imports away."""
    package = directory / "sample"
    package.mkdir(exist_ok=True)
    (package / "__init__.py").touch()
    (package / "constants.py").write_text(f"CONSTANT = {constant}\n")
    (package / "middle.py").write_text("from . import constants\nVALUE = constants.CONSTANT\n")
    source = "from dealer.odds.compilation import compile_cached\nfrom sample.middle import VALUE\n"
    source += "".join(f"@compile_cached\ndef {name}(): return VALUE\n" for name in function_names)
    (package / "kernel.py").write_text(f"{source}FUNCTIONS = [{', '.join(function_names)}]\n")


def call_functions(directory, setup=""):
    """The distinct results, the cache miss count, and whether anything was saved to the cache."""
    code = f"""
from dealer.odds import progress
from sample.kernel import FUNCTIONS
{setup}
print(*{{function() for function in FUNCTIONS}})
print(sum(function.stats.cache_misses.total() for function in FUNCTIONS), progress.saved)
"""
    return run_python(directory, code)


def test_corrupt_files_are_compiled_again_and_replaced(tmp_path):
    write_package(tmp_path, FUNCTION_NAMES, 123456)
    assert call_functions(tmp_path) == ["123456", "10", "True"]
    corrupted_count = 0
    for name in FUNCTION_NAMES:
        corruption, suffix = name.split("_")
        (path,) = tmp_path.glob(f"cache/*/kernel.{name}-*.{suffix}")
        original = path.read_bytes()
        path.write_bytes(CORRUPTIONS[corruption](original))
        corrupted_count += path.read_bytes() != original
    assert call_functions(tmp_path) == ["123456", str(corrupted_count), "True"]
    assert call_functions(tmp_path) == ["123456", "0", "False"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs RLIMIT_FSIZE")
@pytest.mark.parametrize("size_limit", [0, 2000], ids=["no file fits", "only the index fits"])
def test_a_full_disk_during_an_upgrade_neither_fails_nor_leaves_stale_code(tmp_path, size_limit):
    write_package(tmp_path, ["get_value"], 1)
    assert call_functions(tmp_path) == ["1", "1", "True"]
    write_package(tmp_path, ["get_value"], 2)
    with (tmp_path / "sample/kernel.py").open("a") as source:
        source.write("# A later version.\n")
    assert call_functions(tmp_path, LIMIT_FILE_SIZE.format(size_limit)) == ["2", "1", "False"]
    assert call_functions(tmp_path) == ["2", "1", "True"]


def test_changing_an_indirect_import_invalidates_the_cache(tmp_path):
    for constant in (1, 2):
        write_package(tmp_path, ["get_value"], constant)
        assert call_functions(tmp_path) == [str(constant), "1", "True"]


def test_changing_only_the_vector_type_changes_what_the_solver_runs(tmp_path):
    shutil.copytree(ROOT / "dealer", tmp_path / "dealer", ignore=shutil.ignore_patterns("*.nb?"))
    code = "from dealer import Rules, odds; print(odds.dealer_totals(Rules(), 6)['bust'])"
    before = run_python(tmp_path, code)
    simd_path = tmp_path / "dealer/odds/simd.py"
    simd_path.write_text(simd_path.read_text().replace("IRBuilder.fadd", "IRBuilder.fsub"))
    assert run_python(tmp_path, code) != before
