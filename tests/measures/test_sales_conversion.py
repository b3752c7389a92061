"""Sales against entries, for the right shop and over the time that has both."""

import pytest
from support.trade_days import MONDAY, analysed_shops, busy_at_noon, steady_day

import footfall
from footfall.video.synthetic.stage import SCENE


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return analysed_shops(tmp_path_factory.mktemp("shops"))


def conversions(shops, text, *names, **options):
    (file := shops / "sales.csv").write_text(text, encoding="utf-8")
    return footfall.report([shops / name for name in names], sales=file, **options).table["sales", "conversion"].rows()


def test_sales_made_without_footage_are_left_out(shops):
    receipts = "".join(f"2027-03-0{day} {hour}:17,9.50\n" for day in (1, 2, 3) for hour in (10, 12, 13, 20))
    assert conversions(shops, "time,amount\n" + receipts, "york") == [(4, pytest.approx(4 / 48, abs=1e-6))]
    daily = "date,transactions\n2027-03-01,9\n2027-03-02,30\n2027-03-03,30\n"
    assert conversions(shops, daily, "york") == [(9, 0.25)]
    hourly = "date,hour,transactions\n2027-03-03,11,3\n2027-03-03,12,50\n"
    assert conversions(shops, hourly, "york") == [(3, 0.25)]


def test_days_without_sales_are_left_out(shops):
    assert conversions(shops, "date,sales\n2027-03-02,18\n2027-03-03,\n", "leeds") == [(18, 0.5)]
    assert conversions(shops, "date,transactions\n2026-03-02,18\n", "leeds") == [(None, None)]


def test_takings_that_lack_a_day_are_not_given(shops):
    (file := shops / "sales.csv").write_text("date,orders,amount\n2027-03-01,9,90\n2027-03-02,27,\n")
    assert footfall.report(shops / "leeds", sales=file).table["sales", "takings"].rows() == [(36, None)]


def test_a_day_of_sales_is_not_set_against_an_hour_of_footage(tmp_path):
    footfall.analyze(steady_day(tmp_path, MONDAY, 1, busy_at_noon), scene=SCENE, out=tmp_path / "short")
    assert conversions(tmp_path, "date,transactions\n2027-03-01,40\n", "short") == [(None, None)]


def test_each_shop_gets_its_own_sales(shops):
    text = "Store,Date,Orders\nYork,2027-03-01,9\nLeeds,2027-03-01,18\nHull,2027-03-01,5\n"
    assert conversions(shops, text, "leeds", "york") == [(18, 0.5), (9, 0.25)]
    with pytest.raises(footfall.FootfallError, match="Add a shop column"):
        conversions(shops, "date,orders\n2027-03-01,9\n", "leeds", "york")
    with pytest.raises(footfall.FootfallError, match="--name"):
        conversions(shops, text, "leeds", "york", names=["a", "b"])
    with pytest.raises(footfall.FootfallError, match="may be money"):
        conversions(shops, "date,sales\n2027-03-01,1250\n", "leeds")


def test_one_shops_sales_are_not_credited_to_another(shops):
    text = "Store,Date,Orders\nYork,2027-03-01,9\n"
    with pytest.raises(footfall.FootfallError, match='--name "York"'):
        conversions(shops, text, "leeds")
    assert conversions(shops, text, "leeds", "york") == [(None, None), (9, 0.25)]
    assert conversions(shops, text, "leeds", names="week 9") == [(9, 0.25)]
    assert conversions(shops, text + "YORK.,2027-03-02,27\n", "leeds", names="york") == [(36, 0.5)]
    assert conversions(shops, text.replace("York", "Leeds Briggate"), "leeds") == [(9, 0.25)]


@pytest.mark.parametrize("days", [("01/03/2027", "02/03/2027"), ("03/01/2027", "03/02/2027"), ("1-3-27", "2-3-27")])
def test_the_footage_settles_whether_the_day_or_the_month_comes_first(shops, days):
    assert conversions(shops, "date,orders\n{},9\n{},27\n".format(*days), "leeds") == [(36, 0.5)]
