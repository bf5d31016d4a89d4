import json
import re
from itertools import zip_longest

import pytest
from msgspec.structs import replace

from dealer.errors import DealerError
from dealer.game.rules import PRESETS
from dealer.odds.chart import ROWS, UP_CARDS
from dealer.study import study
from dealer.study.simulation.reading.chart_file import read_chart
from harness.command import ROOT

CHART = (ROOT / "tests/data/chart_vegas_h17.csv").read_text()
HARD_16 = "hard 16,S,S,S,S,S,H,H,XH,XH,XH\n"


def read_chart_text(tmp_path, text, rules=PRESETS["vegas-h17"], name="mine.csv"):
    path = tmp_path / name
    path.write_bytes(text.encode())
    return read_chart(path).create_chart(rules)


def map_lines(change):
    return "".join(f"{change(line)}\n" for line in CHART.splitlines())


def move_ace_first(line):
    hand, *middle, ace = line.split(",")
    return ",".join([hand, ace, *middle])


CHART_VARIANTS = {
    "written": CHART,
    "bom": "\N{BYTE ORDER MARK}" + CHART,
    "crlf": CHART.replace("\n", "\r\n"),
    "semicolons": "sep=;\n" + CHART.replace(",", ";"),
    "tabs": CHART.replace(",", "\t"),
    "lower case": CHART.lower(),
    "upper case": CHART.upper(),
    "blank rows": CHART.replace("soft 12", "\n,,,,,,,,,,\nsoft 12") + "\n\n",
    "a title and a note": "My chart, 6 decks, 2 hands\n\n" + CHART + "Checked on Friday\n",
    "a key": CHART + "Key,H = hit,S = stand,D = double,P = split,X = surrender\n",
    "quotes and spaces": map_lines(lambda line: '"' + line.replace(",", ' ", "') + '"'),
    "empty columns": map_lines(lambda line: f",{line},"),
    "a column of notes": map_lines(lambda line: f"{line},note"),
    "aces first": map_lines(move_ace_first),
    "T for ten": CHART.replace(",10,", ",T,").replace("pair 10", "pair T"),
    "a header again": CHART.replace("pair A", CHART.splitlines()[0] + "\npair A"),
    "a range": "\n".join(
        line.replace("hard 4", "hard 4-8")
        for line in CHART.splitlines()
        if not line.startswith(("hard 5", "hard 6", "hard 7", "hard 8"))
    ),
}


HEADER, *BODY = (line.split(",") for line in CHART.splitlines())
UPS = HEADER[1:]
SECTIONS = {
    kind: [[row[0].split()[1], *row[1:]] for row in BODY if row[0].startswith(kind)]
    for kind in ("hard", "soft", "pair")
}


def join_rows(rows, delimiter=","):
    return "".join(delimiter.join(row) + "\n" for row in rows)


def transpose_grid(rows):
    return list(zip(*rows, strict=True))


def replace_labels(hard, soft, pair, delimiter=";"):
    """Format each label from its total `n`, or from its card `c`."""

    def format_label(label):
        kind, name = label.split()
        if kind == "pair":
            return pair.format(c=name, n=2 if name == "A" else 2 * int(name))
        if label == "soft 12":
            return label
        return (hard if kind == "hard" else soft).format(n=name, c=int(name) - 11)

    return join_rows([HEADER, *([format_label(row[0]), *row[1:]] for row in BODY)], delimiter)


def replace_codes(**codes):
    rows = ([row[0], *(codes.get(cell, cell) for cell in row[1:])] for row in BODY)
    return join_rows([HEADER, *rows], ";")


def merge_rows(first, last, label):
    rows = ROWS[ROWS.index(first) : ROWS.index(last) + 1]
    kept = ([label, *row[1:]] if row[0] == first else row for row in BODY if row[0] not in rows[1:])
    return join_rows([HEADER, *kept], ";")


TITLED = [row for kind, rows in SECTIONS.items() for row in ([kind.title(), *UPS], *rows)]
NUMBERS = {code: str(n) for n, code in enumerate(["S", "H", "DH", "DS", "P", "XH", "XS", "XP"])}
CHART_VARIANTS |= {
    "cards": replace_labels("{n}", "A{c}", "{c}{c}"),
    "cards with commas": replace_labels("{n}", "A, {c}", "{c}, {c}"),
    "unquoted commas": replace_labels("{n}", "A,{c}", "P{c},{c}", ","),
    "cards with dashes": replace_labels("{n}", "A-{c}", "{c}-{c}"),
    "cards with colons": replace_labels("{n}", "{c}:A", "{c}:{c}"),
    "letter prefixes": replace_labels("H{n}", "s{n}", "p{c}"),
    "suffixes": replace_labels("{n} hard", "{n}S", "{c}'s"),
    "pairs by total": replace_labels("hard_{n}", "soft{n}", "Pair of {n}"),
    "doubles by total": replace_labels("{n}", "{n} (soft)", "{n}D"),
    "spaces": replace_labels("hard {n}", "A{c}", "pair of {c}s", "  ").replace(
        "hand", "Player hand"
    ),
    "markdown": "|" + join_rows([HEADER, [":-:"] * 11, *BODY], " | ").replace("\n", " |\n| "),
    "no corner cell": CHART.removeprefix("hand,"),
    "row numbers": join_rows([["", *HEADER], *([str(n), *row] for n, row in enumerate(BODY))]),
    "up cards in words": CHART.replace(
        "2,3,4,5,6,7,8,9,10,A", "Two,Three,4.0,vs 5,Dealer 6,7,8,9,Ten,Ace"
    ),
    "picture cards": join_rows([[*HEADER, "J", "Q", "K"], *(row + row[9:10] * 3 for row in BODY)]),
    "or less": merge_rows("hard 4", "hard 8", "8 or less"),
    "below": merge_rows("hard 4", "hard 8", "<9"),
    "or more": merge_rows("hard 18", "hard 21", "18+"),
    "a soft range": merge_rows("soft 15", "soft 16", "A,4 - A,5"),
    "a short soft range": merge_rows("soft 15", "soft 16", "A4-5"),
    "a list of pairs": merge_rows("pair 2", "pair 3", "2,2 3,3"),
    "a list of totals": merge_rows("hard 13", "hard 14", "13/14"),
    "R for surrender": replace_codes(XH="Rh", XS="Rs", XP="Rp", DH="Dh", DS="Ds"),
    "plain codes": replace_codes(XH="Sr", XS="SUR", XP="R", DH="D", P="SP"),
    "sentences": replace_codes(DH="Double if allowed, otherwise hit", DS="double_stand", S="Stay"),
    "a key of its own": replace_codes(DS="B") + "B = double, else stand\n",
    "numbers and a key": replace_codes(**NUMBERS)
    + "".join(f"{n} = {c}\n" for c, n in NUMBERS.items()),
    "titles in headers": join_rows(TITLED),
    "titles on lines": join_rows(
        [HEADER, *(row for kind, rows in SECTIONS.items() for row in ([f"{kind} hands"], *rows))]
    ),
    "titles above headers": join_rows(
        row for kind, rows in SECTIONS.items() for row in ([f"{kind} totals"], HEADER, *rows)
    ),
    "a column of titles": join_rows(
        [["", *HEADER]]
        + [
            ["" if n else kind, *row]
            for kind, rows in SECTIONS.items()
            for n, row in enumerate(rows)
        ]
    ),
    "side by side": join_rows(
        [cell for row in line for cell in (*row, "")]
        for line in zip_longest(
            *([[kind, *UPS], *rows] for kind, rows in SECTIONS.items()), fillvalue=[""] * 11
        )
    ),
    "transposed under titles": "".join(
        f"{kind} totals\n" + join_rows(transpose_grid([["Dealer", *UPS], *rows]))
        for kind, rows in SECTIONS.items()
    ),
    "labels on the right": join_rows(row[1:] + row[:1] for row in [HEADER, *BODY]),
    "a gap between columns": join_rows([*row[:6], "", *row[6:]] for row in [HEADER, *BODY]),
    "aces as 11 in labels": replace_labels("Hard total {n}", "11,{c}", "{c},{c} ({n})"),
    "a row for bust hands": CHART + "22+" + ",S" * 10,
    "fallbacks first": replace_codes(DH="H/D", DS="S/D", XH="H/R", XS="SrS", S="Stand (S)"),
    "a key at the side": CHART.replace(HARD_16, HARD_16.replace("\n", ",,H,Hit\n")),
    "transposed": join_rows(transpose_grid([HEADER, *BODY])),
    "transposed sections": "\n".join(
        join_rows(transpose_grid([[kind, *UPS], *rows])) for kind, rows in SECTIONS.items()
    ),
    "a line for each cell": join_rows(
        [["hand_type", "Player total", "dealerCard", "action"]]
        + [
            [*row[0].split(), up, cell]
            for row in BODY
            for up, cell in zip(UPS, row[1:], strict=True)
        ]
    ),
    "yes and no tables": CHART.split("pair A")[0].replace("X", "")
    + "Split\n"
    + join_rows(
        [name, *("Y" if "P" in cell else "N" for cell in cells)]
        for name, *cells in SECTIONS["pair"]
    )
    + "Late surrender\n"
    + join_rows(
        [row[0], *("SUR" * ("X" in c) for c in row[1:])] for row in BODY if "X" in "".join(row)
    ),
    "obvious rows left out": re.sub(r"(hard ([4-8]|1[89]|2.)|soft 2.|pair (5|10)),.*\n", "", CHART),
}


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/data/charts").iterdir()), ids=lambda p: p.stem
)
def test_public_notations_give_the_result_of_basic_strategy(path):
    basic, from_file = study(["basic", path], "vegas", rounds=200_000, seed=1)
    assert replace(from_file, strategy="basic") == basic


def test_a_chart_in_json_is_read(tmp_path):
    document = {
        kind: {row[0]: dict(zip(UPS, row[1:], strict=True)) for row in rows}
        for kind, rows in SECTIONS.items()
    }
    assert read_chart_text(tmp_path, json.dumps(document), name="a.json").to_csv() == CHART


def test_a_column_may_stand_for_several_up_cards(tmp_path):
    text = "hand,2-6,7-A\n4-11,H,H\n12-16,S,H\n17+,S,S\nsoft 12-17,H,H\nA7+,S,S\n"
    chart = read_chart_text(tmp_path, text, PRESETS["challenge"])
    assert [chart.get_cell("pair 8", up) for up in UP_CARDS] == list("SSSSSHHHHH")


@pytest.mark.parametrize(("has_das", "moves"), [(True, "split split"), (False, "hit hit")])
def test_ph_splits_only_with_doubling_after_a_split(tmp_path, has_das, moves):
    rules = replace(PRESETS["vegas"], double_after_split=has_das)
    chart = read_chart_text(tmp_path, CHART.replace("pair 2,P,P", "pair 2,Ph,Y/N"), rules)
    assert [chart.move([2, 2], up, ("hit", "stand", "split")) for up in (2, 3)] == moves.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (replace_codes(**NUMBERS), "'1', which is no known move"),
        (replace_codes(S="St", P="S"), "S may mean stand or split"),
        (replace_labels("{n}", "{n}", "{c}{c}"), "hard 13 is given twice.*put a title"),
        (replace_labels("{n}", "soft {c}", "{c}{c}"), "unknown hand 'soft 2'"),
        (CHART.replace("hard 16", "10-6"), "unknown hand '10-6'"),
        (CHART.split("soft 12")[0], "no soft hands"),
        (CHART.split("pair A")[0], "no pair hands"),
        (join_rows(BODY), "no header line that names the up cards"),
        (join_rows([[*HEADER, "K"], *([*row, "S"] for row in BODY)]), "different moves against 10"),
    ],
    ids=lambda value: value[:30],
)
def test_an_ambiguous_chart_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(DealerError, match=message):
        read_chart_text(tmp_path, text)


@pytest.mark.parametrize("form", CHART_VARIANTS)
def test_a_chart_reads_the_same_however_it_was_saved(tmp_path, form):
    assert read_chart_text(tmp_path, CHART_VARIANTS[form]).to_csv() == CHART


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("hard 16,S,S,S,S,S,H,H,XH,,XH\n", "line 14: 'hard 16' has no move against 10"),
        ("hard 16,S,S,S,S,S,H,H,XH,XH\n", "line 14: 'hard 16' has no move against A"),
        ("hard 16,S,S,S,S,S,S,H,H,XH,XH,XH\n", "line 14: 'hard 16' has more cells"),
        ("hard 16,S,S,S,S,S,Q,H,XH,XH,XH\n", "hard 16 against 7 is 'Q'"),
        ("hard 16,S,S,S,S,S,P,H,XH,XH,XH\n", "hard 16 against 7 is 'P'"),
        ("hard 61,S,S,S,S,S,H,H,XH,XH,XH\n", "line 14: unknown hand 'hard 61'"),
        ("hard 15,S,S,S,S,S,H,H,XH,XH,XH\n", "line 14: hard 15 is given twice"),
        ("", "needs a row 'hard 16'"),
    ],
)
def test_a_missing_or_unknown_cell_is_named(tmp_path, line, message):
    with pytest.raises(DealerError, match=f"mine.csv: .*{message}"):
        read_chart_text(tmp_path, CHART.replace(HARD_16, line))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no header line"),
        (CHART.replace(",10,A", ",10"), "one column for the up card A"),
        (CHART * 1000, "too large"),
    ],
    ids=["empty", "no aces", "huge"],
)
def test_a_file_that_is_not_a_chart_is_refused(tmp_path, text, message):
    with pytest.raises(DealerError, match=message):
        read_chart_text(tmp_path, text)
