"""Sales as tills and spreadsheets write them."""

from datetime import date, datetime, timedelta, timezone

import polars as pl
import pytest

import footfall
from footfall.formats.hints import Hints
from footfall.formats.read import read_tracks
from footfall.formats.workbook import write_workbook
from footfall.measures.sales import read_sales


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (file := tmp_path / "sales.csv").write_bytes(text.encode(encoding))
        return read_sales(file)

    return read


def sums(sales):
    return sales.rows["count"].sum(), pytest.approx(sales.rows["amount"].sum())


@pytest.mark.parametrize(
    ("text", "encoding", "period_s", "rows"),
    [
        (
            "Till export\n\nDatum;Receipts;Revenue (€)\n01.02.2027;1.200;1.234,50 €\n\nTotal;1.200;1.234,50\n",
            "cp1252",
            86400,
            [("2027-02-01T00:00:00", 1200, 1234.5)],
        ),
        (
            'Date,Time,Receipt,Total\n2/13/27,1:05 PM,7,"$1,000.25"\n2/13/27,1:05 PM,7,3\n2/1/27,9:10 AM,8,($4.00)\n',
            "utf-8-sig",
            0,
            [("2027-02-13T13:05:00", 1, 1003.25), ("2027-02-01T09:10:00", 0, 0)],
        ),
        (
            "Date,2027-02-03\n\nDate,Orders\n2027-02-01,5\n2027-02-01 Total,5\nPrinted 2027-02-03 10:00\n",
            "utf-8",
            86400,
            [("2027-02-01T00:00:00", 5, None)],
        ),
        ("date,time\n46447,9.31\n", "utf-8", 0, [("2027-03-01T09:31:00", 1, None)]),
        ("timestamp\n2027-02-01T09:31:07Z\n", "utf-8", 0, [("2027-02-01T09:31:07+00:00", 1, None)]),
        ("Day\tDate\tTickets\r\nMon\t1 Feb 2027\t5\r\n", "utf-8", 86400, [("2027-02-01T00:00:00", 5, None)]),
        ("date,amount\n2027-02-01,3\n2027-02-01,4\n", "utf-8", 86400, [("2027-02-01T00:00:00", 1, n) for n in (3, 4)]),
        ('date,count\n"Mon, Feb 1, 2027","1,200"\n', "utf-8", 86400, [("2027-02-01T00:00:00", 1200, None)]),
        (
            "date,hour,orders\n20270201,09:00-10:00,5\n,10:00 - 11:00,6\n20270201,,11\n20270202,1 PM,7\n",
            "utf-8",
            3600,
            [("2027-02-01T09:00:00", 5, None), ("2027-02-01T10:00:00", 6, None), ("2027-02-02T13:00:00", 7, None)],
        ),
    ],
)
def test_sales_as_tills_write_them(read, text, encoding, period_s, rows):
    sales = read(text, encoding)
    read = []
    for face, offset, count, amount, _ in sales.rows.rows():
        zone = None if offset is None else timezone(timedelta(seconds=offset))
        read.append(((datetime(1970, 1, 1, tzinfo=zone) + timedelta(seconds=face)).isoformat(), count, amount))
    assert (sales.period_s, read) == (period_s, rows)


@pytest.mark.parametrize(
    ("header", "lines", "sales", "takings"),
    [
        pytest.param("till,receipt,total", ["09:01,A,1,5", "09:01,B,1,6", "09:40,A,1,1"], 2, 12, id="two tills"),
        pytest.param("receipt,total", ["09:01,1,5", "09:01,1,1", "09:03,2,6", "09:07,1,7"], 3, 19, id="no till column"),
        pytest.param("receipt,total", ["09:01,5120,5", "09:41,5120,1"], 1, 6, id="a bill that is added to"),
        pytest.param("item,total", ["09:01,hat,15", "09:01,scarf,", "09:11,pen,2", "09:12,ink,"], 2, 17, id="blanks"),
        pytest.param("order,total", ["09:01,71,", "09:01,71,15", "09:11,72,2", "09:11,,"], 2, 17, id="blank lines"),
        pytest.param("order,order total", ["09:01,71,15", "09:01,71,15", "09:11,72,2"], 2, 17, id="repeated total"),
        pytest.param("receipt,Count,total", ["09:00,71,3,15", "09:15,72,4,2", "09:30,73,2,1"], 3, 18, id="items"),
        pytest.param("Count,total", ["09:01,3,15", "09:11,4,2"], 2, 17, id="items and no receipt"),
        pytest.param("total", ["09:01,15", "09:11,-15", "09:12,4.00-", "09:13,2"], 2, 17, id="refunds"),
        pytest.param("receipt,total", ["09:01,71,15", "09:01,71,-3", "11:11,71,-5"], 1, 12, id="discount, then refund"),
        pytest.param("type,total", ["09:01,Sale,15", "09:11,Refund,15"], 1, 15, id="a refund by name"),
        pytest.param("transactions,total", ["09:01,1,15", "09:11,1,-15"], 1, 15, id="a counted refund"),
    ],
)
def test_what_is_one_sale(read, header, lines, sales, takings):
    text = "\n".join([f"time,{header}", *(f"2027-03-01 {line}" for line in lines)])
    assert sums(read(text)) == (sales, takings)


@pytest.mark.parametrize(
    ("separator", "cells", "meant"),
    [(",", ("1.250", "2.500"), 1.25), (";", ("1.250", "980"), 1250), (";", ("1.250", "2,5"), 1250)],
)
def test_a_number_is_the_same_in_sales_as_in_tracks(read, tmp_path, separator, cells, meant):
    def table(header, rows):
        return "\n".join([header, *rows]).replace("|", separator)

    sales = read(table("time|amount", (f"2027-03-01 09:0{n}|{cell}" for n, cell in enumerate(cells, 1))))
    (file := tmp_path / "a.csv").write_text(table("id|time|x|y", (f"1|{n}|{x}|5" for n, x in enumerate(cells))))
    assert (sales.rows["amount"][0], read_tracks(file, Hints()).tracks.points[0, 0]) == (meant, meant)


def test_a_workbook(tmp_path):
    receipts = pl.DataFrame({"Date": [datetime(2027, 3, 1, 9, 1), datetime(2027, 3, 1, 9, 7)], "Total": [1.25, 980]})
    daily = pl.DataFrame({"Date": [date(2027, 3, 1)], "Orders": [12]})
    for table, expected in ((receipts, (0, (2, 981.25))), (daily, (86400, (12, 0)))):
        write_workbook(tmp_path / "a.xlsx", {"sales": table})
        sales = read_sales(tmp_path / "a.xlsx")
        assert (sales.period_s, sums(sales)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,transactions\n01/02/2027,5\n02/02/2027,6\n", "day or the month first"),
        ("date,transactions\n13/02/2027,5\n02/13/2027,6\n", "line 3 has '02/13/2027"),
        ("date,transactions\n2027-02-01,many\n", "line 2 has 'many'"),
        ("date,transactions\n2027-02-01,#DIV/0!\n", "line 2 has '#DIV/0!'"),
        ("time,total\n2027-02-01 09:01,4\n2027-02-01 09:02,#N/A\n", "line 3 has '#N/A'"),
        ("date,transactions\n2027-02-01,3\n########,4\n", "line 3 has '########'"),
        ("date,transactions\n2027-02-01,1.5\n", "whole numbers"),
        ("date,amount\n2027-02-01,1.250\n2027-02-02,980\n", "decimal point or a thousands point"),
        ("date,count\n2027-02-01,3\n2027-02-01,4\n", "of items or of sales"),
        ("date,amount\n2027-02-01,1,50\n", "more values than the header"),
        ("date,weather\n2027-02-01,rain\n", "no column that gives the number of sales"),
        ("time,amount\n09:01,4\n", "no dates"),
        ("a,b\n1,2\n", "no date or time column"),
        ("date,transactions\n", "no rows"),
    ],
)
def test_bad_sales_are_refused(read, text, cause):
    with pytest.raises(footfall.FootfallError, match=cause):
        read(text)


def test_other_encodings_are_refused_as_they_are_for_tracks(read):
    with pytest.raises(footfall.FootfallError, match="CSV UTF-8"):
        read("date,transactions\n2027-02-01,3\n", "utf-16")
