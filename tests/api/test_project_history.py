"""A project file's result folder, as recordings come and go."""

import json
import os
import shutil
from datetime import UTC, date, datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.chain import DOOR, MONDAY, Trade, door_tracks, opening, trading_days, write_chain, write_tracks

import footfall
from footfall.batch import sources
from footfall.pipeline import stored_period
from footfall.pipeline.camera_tracks import recordings_of
from footfall.pipeline.locators import locator_of
from footfall.storage import history_writer
from footfall.storage.corrections import Correction, corrections_in

DOWN, TUESDAY = MONDAY + timedelta(9), MONDAY + timedelta(1)
TABLES = ("activities", "counts", "crossings", "visits", "zone_counts", "site_counts", "site_days", "time_budget")


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """Two weeks that were analysed one at a time. The first one's files and sales are gone by the second."""
    folder = tmp_path_factory.mktemp("chain")
    truth = write_chain(folder, trading_days(0, 7))
    footfall.analyze(config=folder / "chain.toml")
    for camera in ("front", "back", "street", "till"):
        shutil.rmtree(folder / camera)
    truth |= write_chain(folder, trading_days(7, 7), DOWN)
    return folder, truth, footfall.analyze(config=folder / "chain.toml")


def test_every_figure_of_a_chain_is_the_scripts(chain):
    _, truth, result = chain
    days = {(row["site"], date.fromisoformat(row["date"])): row for row in result.site_days.to_dicts()}
    assert days.keys() == truth.keys()
    assert [days["leeds", DOWN][name] for name in ("entering", "exiting", "max_occupancy")] == [None] * 3
    for key in truth.keys() - {("leeds", DOWN)}:
        row, trade, people = days[key], truth[key], len(truth[key].came)
        assert (row["entering"], row["exiting"], row["imbalance"], row["conversion"]) == (people, people, 0, 0.5)
        assert (row["max_occupancy"], row["takings"]) == (trade.most_inside, 12.5 * people / 2)
        assert row["mean_visit_s"] == pytest.approx(np.mean(trade.went - trade.came), abs=0.1)
    waits = result.visits.filter(zone="till").sort("clock_start")
    scripted = np.concatenate([trade.waits for (site, _), trade in truth.items() if site == "york"])
    assert (waits["end"] - waits["start"]).to_numpy() == pytest.approx(scripted, abs=0.25)


def test_a_site_is_missing_only_while_its_door_is_down(chain):
    _, truth, result = chain
    bins = result.site_counts.filter(site="leeds", date=DOWN.isoformat())
    by_quarter = np.bincount(((truth["leeds", DOWN].came - opening(DOWN)) // 900).astype(int))
    assert bins["entering"][:15].to_list() == by_quarter[:15].tolist()
    assert bins["entering"][16:].to_list() == [None] * 20


def assert_same_tables(folder, other):
    for name in TABLES:
        ours, theirs = (pl.read_csv(one / f"{name}.csv") for one in (folder, other))
        assert_frame_equal(ours, theirs, check_row_order=False)
    tracks = (pl.read_parquet(one / "tracks.parquet") for one in (folder, other))
    assert_frame_equal(*tracks, check_row_order=False)


def test_week_by_week_is_the_same_as_all_at_once(chain, tmp_path):
    write_chain(tmp_path, trading_days(0, 14), DOWN)
    footfall.analyze(config=tmp_path / "chain.toml")
    assert_same_tables(chain[0] / "results", tmp_path / "results")
    opened = footfall.load(chain[0] / "results")
    assert_frame_equal(opened.site_days, chain[2].site_days)
    assert len(pd.read_parquet(chain[0] / "results" / "tracks.parquet")) == len(opened.tracks)
    assert str(chain[0]) not in (chain[0] / "results" / "run.json").read_text()


def test_one_workbook_and_one_tidy_table_have_every_site_with_real_dates(chain, tmp_path):
    folder, truth, _ = chain
    tidy = pl.read_csv(footfall.export(folder / "results", tmp_path / "a.csv", table="tidy"), try_parse_dates=True)
    for measure in ("day_entering", "site_entering", "entering"):
        own = tidy.filter(site="york", measure=measure, date=MONDAY)
        assert own["value"].sum() == len(truth["york", MONDAY].came)
    assert tidy.filter(measure="site_entering")["clock_start"].min() == datetime(2027, 3, 22, 9)
    assert set(tidy.filter(measure="zone_median_stay_s")["zone"]) == {"till"}

    path = footfall.export(folder / "results", tmp_path / "a.xlsx", first_day=DOWN, last_day=DOWN)
    book = openpyxl.load_workbook(path, read_only=True)
    assert "tracks" not in book.sheetnames
    days, bins = (list(book[name].values) for name in ("site_days", "site_counts"))
    assert [row[:2] for row in days[1:]] == [(site, datetime(2027, 3, 31)) for site in ("leeds", "york")]
    assert bins[1][bins[0].index("clock_start")] == datetime(2027, 3, 31, 9)  # in summer time


class Shop:
    """A project of one door."""

    def __init__(self, folder):
        self.folder, self.out, self.door = folder, folder / "results", folder / "door"
        (folder / "door.json").write_text(json.dumps(DOOR))
        self.describe()

    def describe(self, top="", cameras=("door",)):
        own = (f'[[cameras]]\nname = "{name}"\nsite = "a"\nrecordings = "{name}"\n' for name in cameras)
        (self.folder / "p.toml").write_text(f'out = "results"\nscene = "door.json"\n{top}\n' + "".join(own))

    def analyze(self, **options):
        return footfall.analyze(config=self.folder / "p.toml", **{"timezone": "Europe/Lisbon"} | options)

    def entries(self):
        """By day, from the file that other programs read."""
        rows = pl.read_csv(self.out / "activities.csv").filter(activity="entering")
        return rows.group_by(pl.col("clock_time").str.head(10)).len().sort("clock_time")["len"].to_list()


def day_of(day):
    return door_tracks(Trade.on("a", day, 1, people=20), 0, day)


def people_on(*days):
    return [len(Trade.on("a", day, 1, people=20).came) for day in days]


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    write_tracks(shop.door, MONDAY, day_of(MONDAY))
    shop.analyze()
    return shop


@pytest.fixture
def opened(monkeypatch):
    """The names of the track files that are read."""
    names, read = [], sources.read_tracks
    monkeypatch.setattr(sources, "read_tracks", lambda path, hints: names.append(path.name) or read(path, hints))
    return names


def test_only_new_files_are_read_and_the_users_own_files_stay(shop, opened):
    (shop.out / "mine.txt").write_text("mine")
    write_tracks(shop.door, TUESDAY, day_of(TUESDAY))
    shop.analyze()
    shop.analyze()
    assert (opened, shop.entries()) == ([f"{TUESDAY}.csv"], people_on(MONDAY, TUESDAY))
    shutil.rmtree(shop.door)
    assert shop.analyze().totals().counts["entering"] == sum(people_on(MONDAY, TUESDAY))
    assert (shop.out / "mine.txt").read_text() == "mine"


def test_a_table_that_is_no_recording_is_passed_over_on_a_quiet_night(shop):
    (shop.door / "notes.csv").write_text("what,when\nmoved,never\n")
    assert not shop.analyze().failures


@pytest.mark.parametrize("name", ["archive/2027-03-22.csv", "copy.csv", "2027-03-22 (1).csv"])
def test_a_copy_counts_once(shop, opened, name):
    (shop.door / "archive").mkdir()
    shutil.copy(shop.door / f"{MONDAY}.csv", shop.door / name)
    os.utime(shop.door / f"{MONDAY}.csv", (0, 0))
    shop.analyze()
    opened.clear()
    shop.analyze()
    assert (shop.entries(), opened) == (people_on(MONDAY), [])


def test_a_file_that_grows_or_is_corrected_takes_its_own_place(shop):
    whole = day_of(TUESDAY)
    for table in (whole.filter(pl.col("time") < opening(TUESDAY) + 9000), whole):
        write_tracks(shop.door, TUESDAY, table)
        result = shop.analyze()
    assert shop.entries() == people_on(MONDAY, TUESDAY)
    write_tracks(shop.door, MONDAY, day_of(MONDAY).filter(pl.col("y") == -2))
    result = shop.analyze()
    assert (shop.entries(), result.site_days["entering"].to_list()) == (people_on(TUESDAY), [0, *people_on(TUESDAY)])
    assert len(pl.read_parquet(shop.out / "tracks.parquet")) == len(result.tracks)


@pytest.mark.parametrize("kept", [1, 2])
def test_a_file_that_holds_only_the_last_days_adds_to_the_history(tmp_path, kept):
    shop, days = Shop(tmp_path), trading_days(0, 4)
    tables = [day_of(day).with_columns(pl.col("track_id") + 1000 * number) for number, day in enumerate(days)]
    for last in range(kept, len(days) + 1):
        write_tracks(shop.door, None, pl.concat(tables[last - kept : last]), "log.csv")
        shop.analyze()
    assert shop.entries() == people_on(*days)


def test_new_zones_count_the_history_again_without_its_files(shop):
    shutil.rmtree(shop.door)
    turned = {**DOOR["zones"][0], "inside": [0, -3]}
    (shop.folder / "door.json").write_text(json.dumps(DOOR | {"zones": [turned]}))
    before, after = footfall.load(shop.out), shop.analyze()
    entries, exits = before.activities.filter(activity="entering"), after.activities.filter(activity="exiting")
    assert exits["time"].to_list() == entries["time"].to_list()
    assert "counted again" in after.notes[0]
    assert len(shop.analyze(bin_minutes=60).site_counts) == 9


def test_a_mended_time_zone_reads_the_files_again(tmp_path):
    shop = Shop(tmp_path)
    seconds = day_of(MONDAY).with_columns(pl.col("time") - opening(MONDAY))
    write_tracks(shop.door, MONDAY, seconds, "{:%Y%m%d}_090000.csv")
    shop.analyze(timezone="Asia/Tokyo")
    assert shop.analyze().footage[0].clock.isoformat() == "2027-03-22T09:00:00+00:00"
    assert shop.entries() == people_on(MONDAY)


def test_earlier_names_show_whether_the_day_or_the_month_comes_first(tmp_path):
    shop = Shop(tmp_path)
    for day in (MONDAY, date(2027, 4, 1)):
        seconds = day_of(day).with_columns(pl.col("time") - opening(day))
        write_tracks(shop.door, day, seconds, "door {:%d-%m-%Y} 09-00-00.csv")
        result = shop.analyze()
    assert result.site_days["date"].to_list() == ["2027-03-22", "2027-04-01"]


def test_bad_and_undated_files_are_named_and_tried_again(shop):
    write_tracks(shop.door, TUESDAY, day_of(TUESDAY))
    write_tracks(shop.door, None, day_of(MONDAY).with_columns(pl.col("time") - opening(MONDAY)), "stray.csv")
    (shop.door / "2027-03-24.csv").write_text("track_id,time\n1,2\n")
    with pytest.raises(footfall.IncompleteError, match=r"(?s)2027-03-24.csv.*stray.csv: its clock time is not known"):
        shop.analyze()
    assert shop.entries() == people_on(MONDAY, TUESDAY)
    (shop.door / "stray.csv").unlink()
    write_tracks(shop.door, wednesday := MONDAY + timedelta(2), day_of(wednesday))
    assert not shop.analyze().failures
    assert shop.entries() == people_on(MONDAY, TUESDAY, wednesday)


def test_a_door_is_down_without_footage_unless_it_is_not_in_the_project(shop):
    def analysed(day, cameras, recording):
        for name in recording:
            write_tracks(shop.folder / name, day, day_of(day).with_columns(pl.col("x") + len(name) / 100))
        shop.describe(cameras=cameras)
        return shop.analyze().site_days["entering"].to_list()

    days, both = trading_days(0, 4), ("door", "new")
    analysed(days[1], both, both)
    analysed(days[2], both, ["door"])
    first, second, _, fourth = people_on(*days)
    assert analysed(days[3], ["door"], ["door"])[:2] == [first, 2 * second]
    assert analysed(days[3], both, []) == [first, 2 * second, None, None]
    assert analysed(days[3], both, ["new"])[-1] == 2 * fourth


def test_an_edited_or_deleted_table_is_written_again(shop):
    (shop.out / "activities.csv").write_text("saved by a spreadsheet")
    (shop.out / "counts.csv").unlink()
    write_tracks(shop.door, TUESDAY, day_of(TUESDAY))
    shop.analyze()
    assert shop.entries() == people_on(MONDAY, TUESDAY)
    assert pl.read_csv(shop.out / "counts.csv")["entering"].sum() == sum(people_on(MONDAY, TUESDAY))


def test_a_run_that_fails_changes_nothing(shop, monkeypatch):
    def contents():
        return {file: file.read_bytes() for file in shop.out.rglob("*") if file.is_file()}

    def full(project, views):
        raise OSError(28, "No space left on device")

    before = contents()
    write_tracks(shop.door, TUESDAY, day_of(TUESDAY))
    with monkeypatch.context() as patch:
        patch.setattr(history_writer, "project_as_json", full)
        with pytest.raises(footfall.FootfallError, match="No space"):
            shop.analyze()
    assert contents() == before
    shop.analyze()
    assert shop.entries() == people_on(MONDAY, TUESDAY)


def test_a_report_takes_the_period_and_the_present_sales_from_the_project_file(chain, tmp_path):
    folder, truth, _ = chain
    week = {"first_day": "2027-03-29", "last_day": "2027-04-04"}
    made = footfall.report(config=folder / "chain.toml", **week)
    entered = [sum(len(truth["york", day].came) for day in trading_days(first, 7)) for first in (0, 7)]
    assert made.sites.filter(name="york")["entering", "conversion"].row(0) == (entered[1], 0.5)
    assert "is compared with Mon 22 Mar to Sun 28 Mar 2027" in " ".join(made.notes)

    shutil.copytree(folder, copy := tmp_path / "chain")
    pl.read_csv(copy / "york.csv").gather_every(2).write_csv(copy / "york.csv")
    for fewer in (
        footfall.report(config=copy / "chain.toml", **week),
        footfall.report(footfall.analyze(config=copy / "chain.toml"), **week),
    ):
        assert fewer.sites.filter(name="york")["conversion"].item() == pytest.approx(0.25, abs=0.001)


def test_a_correction_reaches_a_day_whose_files_are_gone_and_can_be_taken_back(shop):
    result = shop.analyze()
    row = result.activities.filter(activity="entering").row(0, named=True)
    who = locator_of(recordings_of(result)[0], row["person_id"] - 1, row["time"])
    own = {key: row[key] for key in ("id", "activity", "start", "end")}
    corrections_in(shop.out).change(
        [Correction(**own, who=who, verdict="relabelled", label="courier", made=datetime.now(UTC))]
    )
    shutil.rmtree(shop.door)
    write_tracks(shop.door, TUESDAY, day_of(TUESDAY))
    monday, tuesday = people_on(MONDAY, TUESDAY)
    for _ in range(2):
        result = shop.analyze()
        assert shop.entries() == result.site_days["entering"].to_list() == [monday - 1, tuesday]
        assert pl.read_csv(shop.out / "counts.csv")["courier"].sum() == 1
    assert "1 row was checked and 1 changed" in result.notes[0]
    corrections_in(shop.out).change(drop=[row["id"]])
    assert shop.analyze().site_days["entering"].to_list() == shop.entries() == [monday, tuesday]


def test_no_other_run_replaces_a_history(shop):
    with pytest.raises(footfall.FootfallError, match="holds a project's history"):
        footfall.analyze(shop.door, out=shop.out, overwrite=True)


def test_a_long_history_reports_on_the_days_that_were_added_or_asked_for(shop, monkeypatch):
    monkeypatch.setattr(stored_period, "MAX_REPORT_DAYS", 2)
    days = trading_days(0, 4)
    for day in days[1:]:
        write_tracks(shop.door, day, day_of(day))
        result = shop.analyze()
    assert result.period == shop.analyze().period == (days[3], days[3])
    assert shop.analyze(first_day="2027-03-23", last_day=days[2]).site_days["entering"].to_list() == people_on(
        *days[1:3]
    )
    assert shop.entries() == footfall.load(shop.out).site_days["entering"].to_list() == people_on(*days)


def test_joined_ids_far_down_the_file_load_with_a_plain_read_csv(shop):
    table = day_of(TUESDAY)
    last = (pl.col("track_id") == table["track_id"].max()) & (pl.col("x") > 0)
    write_tracks(shop.door, TUESDAY, table.with_columns(pl.col("track_id") + last))
    shop.analyze()
    footfall.analyze(shop.door, out=shop.folder / "plain", scene=DOOR)
    for folder in (shop.out, shop.folder / "plain"):
        ids = footfall.load(folder).activities["track_ids"].to_list()
        assert [" " in one for one in ids].index(True) > 100
        for read in (pl.read_csv, pd.read_csv):
            assert [one.strip() for one in read(folder / "activities.csv")["track_ids"]] == ids
