"""A site's figures over its doors, against a script."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.scripted_sources import as_video
from support.trade_days import LISBON, MONDAY, write_recording
from support.two_doors import CUSTOMERS, HOURS, VISIT_S, analysed_chain, receipts, shop_day, two_shops

import footfall
from footfall.measures.date_range import cut_to_period, period_before
from footfall.measures.tables import with_site_tables
from footfall.video.synthetic.actors import BACK, Actor
from footfall.video.synthetic.stage import SCENE

DOWN = "2027-03-09"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("chain")


@pytest.fixture(scope="module")
def chain(folder):
    return two_shops(folder)


def test_a_day_is_summed_over_the_doors(chain):
    days = chain.site_days.remove(site="leeds", date=DOWN)
    assert len(days) == 11
    assert days["visitors", "entering", "exiting", "imbalance", "max_occupancy"].unique().rows() == [(44, 44, 44, 0, 4)]
    assert days["mean_visit_s"].to_list() == pytest.approx([VISIT_S - 60] * 11, abs=10)
    assert days.filter(site="leeds")["sales", "takings", "conversion"].unique().rows() == [(22, 220, 0.5)]
    assert days.filter(site="york")["conversion"].null_count() == 6
    assert chain.site_counts.filter(site="york")["entering"].sum() == 6 * CUSTOMERS
    assert "inside" not in chain.occupancy["place"]


def test_figures_are_missing_while_a_door_is_down(chain):
    day = chain.site_days.filter(site="leeds", date=DOWN).row(0, named=True)
    assert [day[name] for name in ("entering", "exiting", "max_occupancy", "mean_visit_s")] == [None] * 4
    assert (day["seconds_down"], day["sales"], day["conversion"]) == (7200, 12, 0.5)
    bins = chain.site_counts.filter(site="leeds", date=DOWN)
    assert bins["entering"].to_list() == [3] * 8 + [None] * 8
    assert bins["max_occupancy"].to_list() == [3] + [4] * 7 + [None] * 8
    assert (bins["start"][0], bins["clock_start"][0]) == (9 * 3600, "2027-03-09T09:00:00.000+00:00")


def test_a_door_with_no_footage_is_down_unless_it_is_out_of_service(tmp_path):
    shop_day(tmp_path / "leeds", MONDAY, back_until=0)
    shop_day(tmp_path / "leeds", MONDAY + timedelta(1))
    result = analysed_chain(tmp_path, footfall.Site("leeds"))
    assert result.site_days["entering"].to_list() == [None, CUSTOMERS]
    fitted = datetime.fromisoformat("2027-03-02T00:00Z").timestamp()
    site = footfall.Site("leeds", doors={"leeds back": (fitted, None)})
    assert analysed_chain(tmp_path, site).site_days["entering"].to_list() == [33, CUSTOMERS]


def test_missed_exits_are_the_imbalance_and_nobody_is_inside_at_closing(tmp_path):
    shop_day(tmp_path / "leeds", MONDAY, missed=4)
    shop_day(tmp_path / "leeds", MONDAY + timedelta(1))
    result = analysed_chain(tmp_path, footfall.Site("leeds", HOURS), bin_minutes=1)
    assert result.site_days["imbalance"].to_list() == [4, 0]
    levels = result.site_counts.filter(date="2027-03-01")["max_occupancy"]
    assert (levels.min(), levels[-1]) == (0, 0)
    assert result.site_days["max_occupancy"][1] == 4


def test_a_night_is_one_business_day(tmp_path):
    shop_day(tmp_path / "bar", MONDAY.replace(hour=22))
    result = analysed_chain(tmp_path, footfall.Site("bar", "22:00-02:00"))
    assert result.site_days["date", "entering", "imbalance"].rows() == [("2027-03-01", CUSTOMERS, 0)]
    assert cut_to_period(result, date(2027, 3, 2), date(2027, 3, 2)) is None


def test_a_days_rows_need_only_that_days_activities(chain):
    for day in ("20270302", "20270309"):
        footage = tuple(one for one in chain.footage if day in one.name)
        cameras = [replace(one, sources=[name for name in one.sources if day in name]) for one in chain.cameras]
        alone = replace(
            chain,
            footage=footage,
            project=replace(chain.project, cameras=cameras),
            activities=chain.activities.filter(pl.col("source").str.contains(day)),
            tracks=pl.DataFrame(),
            site_days=chain.site_days.clear(),
        )
        for table in ("site_days", "site_counts"):
            expected = getattr(chain, table).filter(date=date.fromisoformat(day).isoformat())
            assert_frame_equal(getattr(with_site_tables(alone), table), expected)


def test_conversion_outlives_the_sales_file(tmp_path):
    shop_day(tmp_path / "leeds", MONDAY)
    site = footfall.Site("leeds", HOURS, receipts(tmp_path / "sales.csv", [0]))
    result = analysed_chain(tmp_path, site, out=tmp_path / "out")
    site.sales.unlink()
    assert str(tmp_path) not in (tmp_path / "out" / "run.json").read_text()
    for one in (result, footfall.load(tmp_path / "out")):
        assert with_site_tables(one).site_days["conversion"].to_list() == [0.5]
    with pytest.raises(footfall.FootfallError, match=r"sales\.csv"):
        analysed_chain(tmp_path, site)


def test_sites_share_a_sales_file_only_by_its_shop_column(tmp_path):
    for name in ("leeds", "york"):
        shop_day(tmp_path / name, MONDAY)
    sites = [footfall.Site(name, HOURS, tmp_path / "sales.csv") for name in ("leeds", "york")]
    sites[0].sales.write_text("shop,date,transactions\nYork,2027-03-01,11\nLeeds,2027-03-01,22\n")
    assert analysed_chain(tmp_path, *sites).site_days["conversion"].to_list() == [0.5, 0.25]
    sites[0].sales.write_text("date,transactions\n2027-03-01,22\n")
    with pytest.raises(footfall.FootfallError, match="no shop column"):
        analysed_chain(tmp_path, *sites)


def test_a_period_has_its_own_days_in_every_table(chain):
    week = cut_to_period(chain, *period_before(date(2027, 3, 8), date(2027, 3, 14)))
    assert week.period == (date(2027, 3, 1), date(2027, 3, 7))
    assert week.site_days["date"].n_unique() == week.site_counts["date"].n_unique() == 3
    assert week.funnel["entered"].to_list() == [99, 33, 99, 33]
    assert week.totals().entered == 6 * CUSTOMERS
    assert set(week.tracks["source"]) == set(week.zone_counts["source"]) == {one.name for one in week.footage}
    assert cut_to_period(chain, date(2027, 3, 4), date(2027, 3, 7)) is None


def test_someone_in_view_at_midnight_is_in_one_period(tmp_path):
    visits = [("enters", 600.0), ("looks", 3595.0), ("passes", 3598.0), ("enters", 4000.0), ("enters", 5000.0)]
    file = write_recording(tmp_path, MONDAY.replace(hour=23), 7200, visits)
    whole = footfall.analyze(file, scene=SCENE, timezone=LISBON)
    parts = [cut_to_period(whole, day, day) for day in (date(2027, 3, 1), date(2027, 3, 2))]
    assert [one.totals().entered for one in parts] == [1, 2]
    assert sum(one.totals().went_by for one in parts) == sum(one.funnel["went_by"].item() for one in parts) == 2
    assert [one.totals().seconds_seen for one in parts] == [3600, 3600]
    for table in ("activities", "tracks", "segments", "visits", "zone_counts", "counts", "site_counts"):
        assert sum(len(getattr(one, table)) for one in parts) == len(getattr(whole, table))
    assert not set(parts[0].tracks["person_id"]) & set(parts[1].tracks["person_id"])


@pytest.mark.parametrize("clock", [None, MONDAY])
def test_recordings_of_slightly_different_lengths_are_summed(tmp_path, clock):
    cameras = []
    for name, seconds in (("front", 20), ("back", 9 if clock else 10)):
        walk = Actor.at(0 if name == "back" else 10, 665, 245).walk(530, 225).walk(520, BACK)
        path = as_video(
            tmp_path / (f"{name}_{clock:%Y%m%d_%H%M%S}.mp4" if clock else f"{name}.mp4"), [walk], seconds=seconds
        )
        cameras.append(footfall.Camera(name, path, SCENE, site="leeds"))
    result = footfall.analyze(footfall.Project(cameras))
    assert result.site_days["entering"].to_list() == result.site_counts["entering"].to_list() == [2]


def test_a_site_with_no_figures_still_has_its_charts(tmp_path):
    front = footfall.Camera("front", write_recording(tmp_path, MONDAY, 3600, [("enters", 60)]), SCENE, site="leeds")
    result = footfall.analyze(footfall.Project([front], [footfall.Site("leeds", doors={"back": (None, None)})]))
    assert result.site_days["entering"].to_list() == [None]
    footfall.figures(result, tmp_path / "figures")
    assert list((tmp_path / "figures").glob("site*.svg"))
