import pytest

from dealer.errors import DealerError
from dealer.odds.indices import HI_LO_INSURANCE, IndexPlay
from dealer.study.simulation.reading.index_file import read_indices

PLAYS = (
    HI_LO_INSURANCE,
    IndexPlay("hard 16", 10, "stand", ">=", 0),
    IndexPlay("pair 10", 5, "split", ">=", 5),
    IndexPlay("hard 13", 2, "stand", ">=", -1),
    IndexPlay("hard 9", 3, "double", ">=", -1),
)
FORMS = {
    "written": "hand,up,move,when,index,gain\ninsurance,A,insure,>=,3,0.1\n"
    "hard 16,10,stand,>=,0,0.1\npair 10,5,split,>=,5,0\nhard 13,2,stand,>=,-1,0\n"
    "hard 9,3,double,>=,-1,0\n",
    "published": "Hi-Lo plays\n\n| # | Play | Index | Basic Strategy | Deviation |\n|-|-|-|-|-|\n"
    "| 1 | Insurance | +3 | No insurance | Take insurance |\n| 2 | 16 vs 10 | 0 | Hit | Stand |\n"
    "| 3 | 10,10 v. 5 | +5 | Stand | Split |\n| 4 | 13 vs 2 | \N{MINUS SIGN}1 | Stand | Hit |\n"
    "| 5 | 9v3 | -1 | Double | Hit |\n",
    "comparisons": "Player;Dealer;True count;Action\nany;11;3+;Insurance\n16;T;> -1;S\n"
    "TT;5;5 or more;P\n13;2;< -1;H\n9;3;-2 or less;H\n",
    "an unquoted comma": "hand,upcard,index,action\ninsurance,,3,Y\n16,K,0.0,S\n10,10,5,5,SP\n"
    "13,2,-1,S\n9,3,-1,D\n",
}


def read_text(tmp_path, text):
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
    return read_indices(tmp_path / "mine.csv")


@pytest.mark.parametrize("form", FORMS)
def test_indices_read_the_same_in_each_notation(tmp_path, form):
    assert read_text(tmp_path, FORMS[form]).plays == PLAYS


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("61,10,stand,0", "line 3: unknown hand '61'"),
        ("15,12,stand,0", "unknown up card '12'"),
        ("15,10,fold,0", "unknown move 'fold'"),
        ("15,10,stand,", "index must be a number"),
        ("15,10,stand,1.5", "whole number"),
        ("15,10,stand,about 4", "unknown comparison 'about'"),
        ("20,5,split,5", "hard 20 cannot split"),
        ("16,10,stand,1", "hard 16 against 10 has two indices for stand"),
    ],
)
def test_an_invalid_play_is_refused_with_its_line(tmp_path, line, message):
    with pytest.raises(DealerError, match=message):
        read_text(tmp_path, f"hand,up,move,index\n16,10,stand,0\n{line}\n")


def test_a_file_without_plays_is_refused(tmp_path):
    with pytest.raises(DealerError, match="found no index play"):
        read_text(tmp_path, "16,10,stand,0\n")
