"""The manual's examples run, and nothing that users can call is missing from it."""

import doctest
import re
import shlex
import subprocess
import sys
import tomllib

import click
import pytest
from flask import Flask
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from dealer import Rules
from dealer.cli import dealer
from dealer.files import load_rules
from dealer.game.cards import DECK
from dealer.game.shuffle import compute_commitment, create_shuffle
from dealer.web import classic
from dealer.web.v1.routes import api
from harness.command import ROOT, create_environment
from harness.server import CURRENT

PAGE_PATHS = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
PAGE_TEXT = {name: path.read_text() for name, path in PAGE_PATHS.items()}
PAGE_BY_COMMAND = {
    "serve": "hosting.md",
    "host": "hosting.md",
    "demo": "browser.md",
    "verify": "fairness.md",
    "init": "bots.md",
    "bot": "bots.md",
    "arena": "arena.md",
    "judge": "judge.md",
    "advise": "odds.md",
    "chart": "odds.md",
    "study": "study.md",
    "play": "terminal.md",
}
CODES_OUTSIDE_V1 = {"host_only", "bad_parameter", "not_a_move"}
"""Codes that only the classic routes or the local validation of a bot's move raise."""


def find_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE_TEXT[page], re.DOTALL | re.MULTILINE)


def walk_commands(group=dealer, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from walk_commands(command, (*path, name))
        else:
            yield (*path, name), command


COMMANDS = dict(walk_commands())


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_every_command_and_option_is_documented(path):
    text = PAGE_TEXT[PAGE_BY_COMMAND[path[0]]] + (
        PAGE_TEXT["hosting.md"] if path in [("demo",), ("judge",)] else ""
    )
    assert f"dealer {' '.join(path)}" in text
    for option in COMMANDS[path].params:
        if isinstance(option, click.Option) and option.name != "config":
            flags = [*option.opts, *option.secondary_opts]
            assert any(re.search(rf"{flag}(?![\w-])", text) for flag in flags), flags


def find_invalid_commands(text):
    """The `dealer` command lines in `text` that name an unknown command or option."""
    pattern = r"(?:^ *(?:\$ )?(?:[A-Z_]+=\S* )*|`)dealer ([a-z][^`#|>\n]*)"
    lines = re.findall(pattern, text.replace("\\\n", " "), re.MULTILINE)
    return [line for line in lines if not is_valid_command(shlex.split(line))]


def is_valid_command(args):
    command = dealer
    while isinstance(command, click.Group) and args and not args[0].startswith("-"):
        command, args = command.get_command(None, args[0]), args[1:]
    if command is None:
        return False
    flags = {flag for param in command.params for flag in (*param.opts, *param.secondary_opts)}
    return {arg.partition("=")[0] for arg in args if arg.startswith("--")} <= flags | {"--help"}


@pytest.mark.parametrize("page", PAGE_PATHS)
def test_every_documented_command_exists(page):
    assert find_invalid_commands(PAGE_TEXT[page]) == []


@pytest.mark.parametrize(
    "template",
    ["Run `dealer {}`.", "dealer {}", "$ dealer {}", "    dealer {}", "PORT=1 dealer {}"],
)
@pytest.mark.parametrize(
    "args", ["frobnicate", "host frobnicate", "serve --frobnicate", "host --frobnicate"]
)
def test_an_unknown_command_or_option_is_detected(template, args):
    assert find_invalid_commands(template.format(args)) == [args]
    assert find_invalid_commands(template.format("serve --port 1")) == []


def test_every_route_and_rule_is_documented():
    for operation in api.operations:
        path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", operation.path)
        assert f"{path}`" in PAGE_TEXT["api.md"], path
    app = Flask("routes")
    app.register_blueprint(classic.blueprint)
    for rule in app.url_map.iter_rules():
        if rule.endpoint != "static":
            assert (
                f" /{rule.rule.removeprefix('/c/<code>').split('/')[1]}" in PAGE_TEXT["classic.md"]
            )
    assert all(f"| `{field}` |" in PAGE_TEXT["rules.md"] for field in Rules.__struct_fields__)


def find_undocumented_codes(source):
    """The error codes that the Python `source` raises and that api.md does not list."""
    codes = re.findall(r'(?:Refusal|Error)\(\s*(?:code=)?"([a-z_]+)",', source)
    return {code for code in codes if f"`{code}`" not in PAGE_TEXT["api.md"]}


def test_every_error_code_is_documented():
    source = "".join(path.read_text() for path in ROOT.glob("dealer/**/*.py"))
    assert find_undocumented_codes(source) == CODES_OUTSIDE_V1


def test_an_undocumented_error_code_is_detected():
    source = 'Refusal("paused", reason), Refusal(\n "made_up", reason), JournalError("other", "")'
    assert find_undocumented_codes(source) == {"made_up", "other"}


@pytest.mark.parametrize("page", PAGE_PATHS)
def test_every_link_resolves(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGE_TEXT[page]):
        path = PAGE_PATHS[page].parent / (target or page)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings
            ]
    assert page == "README.md" or f"(docs/{page})" in PAGE_TEXT["README.md"]


@pytest.mark.requires("curl", "jq")
@pytest.mark.parametrize(
    ("page", "expected_text"), [("README.md", '"value"'), ("api.md", '"cards"')]
)
def test_the_curl_example_plays_a_hand(serve, page, expected_text):
    server = serve()
    (script,) = [block for block in find_code_blocks(page, "sh") if "curl" in block]
    script = script.replace("localhost:5000", f"localhost:{server.port}")
    result = subprocess.run(
        ["bash", "-e", "-c", script], capture_output=True, text=True, check=True
    )
    assert expected_text in result.stdout and "error" not in result.stdout


def test_the_readme_example_prints_what_it_shows():
    (script,) = find_code_blocks("README.md", "python")
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT
    )
    expected_lines = re.findall(r"  # (.*)", script)
    assert (result.stdout.splitlines(), result.stderr) == (expected_lines, "")


def test_the_odds_example_prints_what_it_shows():
    (session,) = find_code_blocks("odds.md", "pycon")
    example = doctest.DocTestParser().get_doctest(session, {}, "odds.md", None, 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed


def test_the_study_example_runs(tmp_path):
    (script,) = find_code_blocks("study.md", "python")
    (tmp_path / "example.py").write_text(script)
    env = create_environment(PYTHONPATH=ROOT)
    output = subprocess.check_output([sys.executable, tmp_path / "example.py"], text=True, env=env)
    rows = [line.split() for line in output.splitlines()]
    assert sorted(row[:2] for row in rows) == [
        ["basic", "2"],
        ["basic", "6"],
        ["hi-lo", "2"],
        ["hi-lo", "6"],
    ]
    assert all(abs(float(edge)) < 0.05 and float(stderr) > 0 for *_, edge, stderr in rows)


def test_the_learning_example_plays_an_episode():
    (code,) = find_code_blocks("learning.md", "python")
    namespace = {}
    exec(code, namespace)
    assert namespace["is_over"] and namespace["reward"] == namespace["info"]["net"] / 5


def test_no_python_example_is_without_a_test():
    """tests/bots/test_guide.py runs those of arena.md and bots.md, and this file the others."""
    examples = {
        (page, language)
        for page in PAGE_PATHS
        for language in ("py", "python", "pycon")
        if find_code_blocks(page, language)
    }
    assert examples == {
        ("README.md", "python"),
        ("arena.md", "python"),
        ("bots.md", "python"),
        ("learning.md", "python"),
        ("odds.md", "pycon"),
        ("study.md", "python"),
    }


def test_the_toml_examples_load(serve, tmp_path):
    for page in ("rules.md", "hosting.md"):
        (text,) = find_code_blocks(page, "toml")
        (tmp_path / text.split()[1]).write_text(text)
    assert load_rules(str(tmp_path / "house.toml")).blackjack_pays == "6:5"
    settings = serve("--config", tmp_path / "event.toml").get(CURRENT)["settings"]
    assert (settings["title"], settings["rules"]["decks"]) == ("Spring cup", 2)


def test_the_test_vector_matches_the_shuffle():
    (vector,) = find_code_blocks("fairness.md", "text")
    assert vector.split()[1] == compute_commitment("example")
    assert vector.split()[-52:] == create_shuffle("example", table=1)(0, DECK)


@pytest.mark.requires("node")
def test_the_javascript_example_reproduces_the_shuffle():
    (script,) = find_code_blocks("fairness.md", "js")
    output = subprocess.check_output(["node", "--input-type=module", "-e", script], text=True)
    assert output.split() == create_shuffle("example", table=1)(0, DECK)


def find_pin_mismatches(dependencies, pins):
    """The packages that lack one exact pin with the declared specifier, extras and marker."""
    declared, pinned = (
        {canonicalize_name(entry.name): entry for entry in map(Requirement, lines)}
        for lines in (dependencies, pins)
    )
    matching = {
        name
        for name in declared.keys() & pinned.keys()
        if is_valid_pin(pinned[name], declared[name])
    }
    return (declared.keys() | pinned.keys()) - matching


def is_valid_pin(pin, dependency):
    match list(pin.specifier):
        case [exact] if exact.operator == "==" and "*" not in exact.version:
            is_same_target = (pin.extras, pin.marker) == (dependency.extras, dependency.marker)
            return is_same_target and exact.version in dependency.specifier
    return False


def test_every_pin_satisfies_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = (ROOT / "requirements.txt").read_text().splitlines()
    assert find_pin_mismatches(project["dependencies"], pins) == set()


@pytest.mark.parametrize(
    ("pins", "expected"),
    [
        (["Numba==0.68.1"], set()),
        (["numba==0.67.0"], {"numba"}),
        (["numba==0.69.0"], {"numba"}),
        (["numba>=0.68"], {"numba"}),
        (["numba==0.68.*"], {"numba"}),
        (["numba[extra]==0.68.1"], {"numba"}),
        (["numba==0.68.1; sys_platform == 'win32'"], {"numba"}),
        ([], {"numba"}),
        (["numba==0.68.1", "rich==15.0.0"], {"rich"}),
    ],
)
def test_a_mismatched_pin_is_detected(pins, expected):
    assert find_pin_mismatches(["numba>=0.68,<0.69"], pins) == expected
