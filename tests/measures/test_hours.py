"""Opening hours, as people write them."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from support.trade_days import LISBON

import footfall
from footfall.measures.hours import parse_hours


@pytest.mark.parametrize(
    ("text", "monday", "sunday"),
    [
        ("9-18", [(9, 18)], [(9, 18)]),
        ("Mon-Fri 09:00 – 13:00, 14:00-17:30; Sunday closed", [(9, 13), (14, 17.5)], []),
        ("daily 9am to 5pm, sat & sun 10-16", [(9, 17)], [(10, 16)]),
        ("Sat-Sun 18:00-02:00", [(0, 2)], [(0, 2), (18, 24)]),
        ("0-24", [(0, 24)], [(0, 24)]),
    ],
)
def test_opening_hours(text, monday, sunday):
    zone = ZoneInfo(LISBON)
    for day, expected in ((date(2027, 3, 1), monday), (date(2027, 3, 7), sunday)):
        midnight = datetime(day.year, day.month, day.day, tzinfo=zone).timestamp()
        assert ((parse_hours(text).on([day], zone) - midnight) / 3600).tolist() == [list(span) for span in expected]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Mon-Sat 9am-1pm 2-6pm", "Mon-Sat 09:00-13:00 14:00-18:00"),
        ("Sun 1-5pm", "Sun 13:00-17:00"),
        ("9-12 2-6", "daily 09:00-12:00 14:00-18:00"),
        ("9-13 2-6", "daily 09:00-13:00 14:00-18:00"),
        ("9-1, 2-5:30", "daily 09:00-13:00 14:00-17:30"),
        ("12-3 7-11", "daily 12:00-15:00 19:00-23:00"),
        ("14-18 9-12", "daily 14:00-18:00 09:00-12:00"),
        ("Mon-Fri 9-5, Sat 10-4, Sun 1-5", "Mon-Fri 09:00-17:00, Sat 10:00-16:00, Sun 13:00-17:00"),
        ("9-5pm", "daily 09:00-17:00"),
        ("9-9pm", "daily 09:00-21:00"),
        ("11-2pm", "daily 11:00-14:00"),
        ("9-12pm 02:00-06:00pm", "daily 09:00-12:00 14:00-18:00"),
        ("9am-5", "daily 09:00-17:00"),
        ("6pm-11", "daily 18:00-23:00"),
        ("8-2am", "daily 20:00-02:00"),
        ("9 a.m. to 5:30 p.m.", "daily 09:00-17:30"),
        ("Sat noon-midnight", "Sat 12:00-24:00"),
        ("6-12", "daily 06:00-12:00"),
        ("02:00-06:00", "daily 02:00-06:00"),
        ("5-14", "daily 05:00-14:00"),
        ("Fri 16-6", "Fri 16:00-06:00"),
        ("Mon-Fri 9-12, Mon-Fri 14-18", "Mon-Fri 09:00-12:00 14:00-18:00"),
        ("daily 9-13, Sun 14-18", "Mon-Sat 09:00-13:00, Sun 14:00-18:00"),
    ],
)
def test_hours_on_either_clock(text, meant):
    assert parse_hours(text).text == meant
    assert parse_hours(text) == parse_hours(meant)


@pytest.mark.parametrize(
    "text",
    ["", "9", "5-9", "Mon-Thu 10-23, Fri 10-2", "9-13 12-18", "9-25", "Mon", "9-18 Mon", "Funday 9-18", "9:75-18"],
)
def test_unclear_hours_are_refused(text):
    with pytest.raises(footfall.FootfallError, match="hours"):
        parse_hours(text)
