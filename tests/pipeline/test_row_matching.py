"""An activity of one analysis is found again in the next."""

from footfall.pipeline.row_matches import EarlierRow, Row, match_rows

ENTRY = EarlierRow({"a": 0}, "entering", 10, 20, 15, ["exiting"])


def matched(*later, slack_s=0):
    return match_rows({0: ENTRY}, dict(enumerate(later)), slack_s, max_shift_s=3)


def test_the_nearest_in_time_of_the_same_person_has_it():
    rows = Row("b", "entering", 10, 20, 15), Row("a", "entering", 10, 20, 17), Row("a", "entering", 10, 20, 14)
    assert matched(*rows) == {2: 0}


def test_its_own_name_comes_before_another_that_it_may_have():
    renamed = Row("a", "exiting", 10, 20, 15)
    assert matched(renamed, Row("a", "entering", 10, 20, 17)) == {1: 0}
    assert matched(Row("a", "passing", 10, 20, 15), renamed) == {1: 0}


def test_the_two_must_overlap_and_a_crossing_cannot_move_far():
    later = Row("a", "exiting", 21, 30, 25)
    assert (matched(later), matched(later, slack_s=2)) == ({}, {0: 0})
    assert matched(Row("a", "entering", 10, 20, 19)) == {}
