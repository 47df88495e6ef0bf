import datetime

import pytest

from tagwright.errors import TagwrightError
from tagwright.search.distinctive import distinctive
from tagwright.search.tables.rows import group_keys, parse_where, passing


def kept(test, cells, notes=None):
    passed = passing(parse_where([test]), [{"X": cell} for cell in cells], [] if notes is None else notes)
    return [cell for cell, passes in zip(cells, passed, strict=True) if passes]


@pytest.mark.parametrize(
    ("test", "good", "bad"),
    [
        ("x<=2", ["1", "2.0", " 2 ", 2, 1.125, "-3"], ["10", "", None, float("nan"), "n/a"]),
        ("x <= 2", ["1 star", "2 Stars", "2/5", "1.0 out of 5 stars", "★★☆☆☆"], ["3 stars", "★★★"]),
        ("x=5", ["5", "5.0", 5.0], ["50", "5b"]),
        ("x>1000", ["$1,500.00", "1,200", "$2k", "$1.2M", "1e4", "USD 1001"], ["$999.99", "($2,000)", "-$5,000"]),
        ("x>1000", ["1.500", "1.000,50 €", "12 000", "1'500"], ["1,500", "999,5"]),
        ("x>1,000", ["1,500", "12,34,567"], ["900"]),
        ("x>0.5", ["1.500"], []),
        ("x>€100", ["€200", "150 EUR"], ["$200", "€5"]),
        ("x>=15%", ["15%", "20.5 %"], ["9%"]),
        ("x=01234", ["01234"], ["1234"]),
        ("x=9007199254740993", ["9007199254740993"], ["9007199254740992"]),
        ("x=de", ["DE", " de"], ["DEU", ""]),
        ("x==DE|FR", ["DE", "fr"], ["IT"]),
        ("x!=DE", ["FR", ""], ["de"]),
        ("x='a|b and c=d'", ["a|b and c=d"], ["a"]),
        ("x=", ["", None], ["a"]),
        ("x=true", [True, "TRUE", "yes"], [False, "no"]),
        ("x~pad", ["Zoomer Pad"], ["Zoomer"]),
        ("x=__import__('os')", [], ["a"]),
        ("x>=2024-03-05", ["2024-03-05", "2024/3/6", "5 March 2024", "Mar 5th, 2024", "05-Mar-24"], ["2024-03-04"]),
        ("x<=2024-03-05", ["2024-03-05T23:59:00Z", "Tue, 5 Mar 2024 10:00:00 +0100", "5.3.2024"], ["20240306"]),
        ("x=2024-03", ["25/03/2024", "04/03/2024", datetime.date(2024, 3, 1)], ["03/04/2024"]),
        ("x=March 2024", ["3/25/24 1:05 PM", "03/04/2024", "12. März 2024"], ["04/03/2024"]),
        ("x>2023", ["03/04/2024", "2024-01"], ["2023-12-31"]),
        ("x>=2024", ["2024", "3000"], ["999"]),
        ("x<04/03/2024", ["25/02/2024"], ["05/03/2024"]),
        ("x>2024-03-05 12:00", ["2024-03-05 1:00 pm"], ["2024-03-05 12:30 am", "2024-03-05"]),
    ],
)
def test_cells_are_compared_as_people_write_them(test, good, bad):
    assert kept(test, good + bad) == good


@pytest.mark.parametrize(
    ("test", "cells", "message"),
    [
        ("x>=2024-04", ["03/04/2024"], "two ways"),
        ("x>=2024-04", ["03/04/2024", "25/03/2024", "03/25/2024"], "two ways"),
        ("x>03/04/2024", ["2024-03-20"], "two ways"),
        ("x>100", ["1.500", "900"], "two ways"),
        ("x>100", ["$200", "€200"], "mixes"),
        ("x>low", ["1"], "numbers or dates"),
        ("x>3", ["good"], "numbers or dates"),
        ("x>3", ["2024-03-01"], "numbers or dates"),
        ("stars<2", ["1"], r"no column 'stars'.*\['X'\]"),
        ("x", ["1"], "not one test"),
        ("x=a and y=b", ["a"], "not one test"),
        ("1<x<3", ["2"], "not one test|no column"),
    ],
)
def test_a_test_that_cannot_be_settled_is_refused(test, cells, message):
    with pytest.raises(TagwrightError, match=message):
        kept(test, cells)


def test_notes_tell_of_cells_that_were_not_judged_and_of_an_empty_result():
    notes = []
    kept("x<3", ["1", "two", "two", ""], notes)
    kept("x=Germany", ["DE", "FR"], notes)
    assert "2 row(s)" in notes[0]
    assert "['DE', 'FR']" in notes[1]


@pytest.mark.parametrize(
    ("by", "cells", "groups"),
    [
        ("x", ["DE", "de ", "", 5.0, "2024", 1.125], ["DE", "DE", "(blank)", "5", "2024", "1.125"]),
        ("x", ["25/03/2024", "01/04/2024", "soon"], ["2024-03", "2024-04", "soon"]),
        ("x", ["2.10.12", "2.10.13", "4.5/10"], ["2.10.12", "2.10.13", "4.5/10"]),
        ("x:year", ["03/04/2024", "2023-01-01"], ["2024", "2023"]),
        ("x:day", ["2024-03-05T10:00"], ["2024-03-05"]),
    ],
)
def test_groups(by, cells, groups):
    assert group_keys(by, [{"X": cell} for cell in cells]) == groups


def test_distinctive_ranks_by_the_log_likelihood_ratio_and_one_offs_last():
    inside = {"leak": 10, "the": 50, "zyx": 1, "box": 5}
    everywhere = {"leak": 15, "the": 5000, "zyx": 1, "box": 105}
    ranked = distinctive(inside, everywhere, (100, 10_000))
    assert [each[:3] for each in ranked] == [("leak", 10, 5), ("box", 5, 100), ("zyx", 1, 0)]
    assert ranked[0].score == pytest.approx(73.11, abs=0.01)
    assert distinctive(inside, inside) == []
