"""Import rules that import-linter cannot state."""

import re
from graphlib import TopologicalSorter

import grimp

from harness.command import ROOT


def test_no_module_of_the_package_is_in_an_import_cycle():
    """Includes each package's `__init__`, which import-linter's contract leaves out."""
    graph = grimp.build_graph("dealer", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_tests_and_benchmarks_do_not_import_each_other():
    for directory, other in [
        ("tests", "benchmarks"),
        ("benchmarks", "tests"),
        ("harness", "tests"),
    ]:
        for path in (ROOT / directory).rglob("*.py"):
            assert not re.search(rf"^\s*(from|import) {other}\b", path.read_text(), re.M), path
