"""Each format gives the tracks that were put into it."""

import json
import subprocess
import sys
import zipfile
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from openpyxl import Workbook
from openpyxl.chart import BarChart
from polars.testing import assert_frame_equal
from support.track_files import (
    BOXES,
    FPS,
    POINTS,
    ROWS,
    SIZE,
    as_caviar,
    as_cvat,
    as_json_lines,
    as_label_folder,
    as_mot,
    assert_the_walks,
    cvat_box,
    read,
    saved,
    shares,
)

import footfall
from footfall import FootfallError
from footfall.formats.read import holds_tracks
from footfall.video.writer import write_video

SEQUENCE = "[Sequence]\nname=a\nframeRate=10\nseqLength=100\nimWidth=1600\nimHeight=800\n"


def csv_with_header(header, columns):
    return (
        header
        + "\n"
        + BOXES.select(pl.col(c).alias(str(n)) for n, c in enumerate(columns.split())).write_csv(include_header=False)
    )


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("frame,id,x1,y1,x2,y2", "frame id left top right bottom"),
        ("Frame Number,Person ID,xmin,ymin,xmax,ymax,cx,cy", "frame id left top right bottom x cy"),
        ("frameIdx,trackId,bbox_left,bbox_top,bbox_w,bbox_h", "frame id left top w h"),
        ("time (s),object_id,x_center,y_center,width,height", "time id x cy w h"),
        ("t,id,x,y,w,h", "time id left top w h"),
        ("id,track_id,timestamp,x1,y1,x2,y2,x,y", "frame id time left top right bottom x cy"),
    ],
)
def test_usual_names_of_boxes(tmp_path, header, columns):
    assert_the_walks(read(saved(tmp_path / "a.csv", csv_with_header(header, columns)), fps=FPS))


@pytest.mark.parametrize("header", ["particle,frame,x,y", "ped_id,frame_no,pos_x,pos_y", "ID,FRAME,X [px],Y [px]"])
def test_usual_names_of_points(tmp_path, header):
    assert_the_walks(read(saved(tmp_path / "a.csv", csv_with_header(header, "id frame x y")), fps=FPS), boxed=False)


@pytest.mark.parametrize(
    ("form", "name"), [("[{left}, {top}, {right}, {bottom}]", "bbox"), ("{left} {top} {w} {h}", "box")]
)
def test_a_box_in_one_cell(tmp_path, form, name):
    table = pl.DataFrame([{"id": row["id"], "time": row["time"], name: form.format(**row)} for row in ROWS])
    assert_the_walks(read(saved(tmp_path / "a.csv", table)))


def test_centres_called_x_and_y_are_not_taken_for_corners(tmp_path):
    path = saved(tmp_path / "a.csv", csv_with_header("time,id,x,y,w,h", "time id x cy w h"))
    with pytest.raises(FootfallError, match="centre_x=x,centre_y=y"):
        read(path)
    assert_the_walks(read(path, columns="centre_x=x,centre_y=y"))


def test_the_pictures_size_beside_points_is_no_box():
    assert_the_walks(read(POINTS.with_columns(width=1600, height=800)), boxed=False)


def test_unusual_names_are_mapped(tmp_path):
    path = saved(tmp_path / "a.csv", csv_with_header("Wer,Bild,Fuß X,Fuß Y,x", "id frame x y w"))
    with pytest.raises(FootfallError, match=r"only Wer, Bild.*--columns"):
        read(path, fps=FPS)
    for columns in ("track_id=wer,frame=Bild,x=Fuß X,y=Fuß Y", "id,frame,x,y", ["id", "frame", "x", "y"]):
        assert_the_walks(read(path, fps=FPS, columns=columns), boxed=False)
    with pytest.raises(FootfallError, match='no column "Who"'):
        read(path, fps=FPS, columns={"track_id": "Who"})
    with pytest.raises(FootfallError, match="as in track_id=Wer"):
        read(path, columns="Wer=track_id")


@pytest.mark.parametrize(
    ("separator", "thousands", "point"), [(",", ",", "."), (";", ".", ","), (";", "\u00a0", ","), ("\t", "", ",")]
)
def test_grouped_thousands(tmp_path, separator, thousands, point):
    def spelt(value):
        return f"{value:,.3f}".rstrip("0").rstrip(".").translate({44: thousands, 46: point})

    table = pl.DataFrame([{name: spelt(row[name]) for name in POINTS.columns} for row in ROWS])
    assert_the_walks(read(saved(tmp_path / "a.csv", table.write_csv(separator=separator))), boxed=False)


def test_a_comma_that_could_be_either_is_refused(tmp_path):
    with pytest.raises(FootfallError, match="line 2 has '1,234' for x, which may have a decimal comma"):
        read(saved(tmp_path / "a.csv", 'id,time,x,y\n1,0,"1,234",5\n1,1,"1,240",5\n'))


def test_mot_cvat_and_csv_give_the_same_times(tmp_path):
    table = BOXES.select("id", "time", "left", "top", "right", "bottom")
    paths = [
        saved(tmp_path / name, text) for name, text in {"a.txt": as_mot(), "a.xml": as_cvat(), "a.csv": table}.items()
    ]
    results = [footfall.analyze(path, fps=FPS).activities["activity", "start", "end", "time"] for path in paths]
    assert results[0]["start"].to_list() == [0, 0.5]
    for path, result in zip(paths, results, strict=True):
        assert_the_walks(read(path, fps=FPS))
        assert_frame_equal(result, results[0])


@pytest.mark.parametrize(
    "text", [as_mot(), as_cvat(), as_json_lines(), as_caviar()], ids=["mot", "cvat", "json", "caviar"]
)
def test_the_content_tells_the_format(tmp_path, text):
    for name in ("a.csv", "a.dat", "a"):
        assert holds_tracks(path := saved(tmp_path / name, text))
        assert read(path, fps=FPS).tracks.time.max() == 6.4


@pytest.mark.parametrize("content", [b"\0\0\0\x18ftypmp42" + bytes(200), b"YUV4MPEG2 W2 H2 F25:1 1,2,3 4", b"a note"])
def test_what_is_not_tracks(tmp_path, content):
    assert not holds_tracks(saved(tmp_path / "a.mp4", content))
    assert not holds_tracks(tmp_path)


@pytest.mark.parametrize("text", [as_mot(), as_cvat()], ids=["mot", "cvat"])
def test_a_rate_is_never_guessed(tmp_path, text):
    with pytest.raises(FootfallError, match="--fps"):
        read(saved(tmp_path / "a.txt", text))


def test_a_sequence_gives_its_rate_size_and_length(tmp_path):
    saved(tmp_path / "seq" / "seqinfo.ini", SEQUENCE)
    truth = saved(tmp_path / "seq" / "gt" / "gt.txt", as_mot())
    for path in (truth, truth.parent, tmp_path / "seq", saved(tmp_path / "seq.txt", as_mot("0.9,-1,-1,-1"))):
        assert holds_tracks(path)
        assert_the_walks(file := read(path))
        assert (file.size, file.span) == (SIZE, (0, 10))
    assert read(truth, fps=5).tracks.time.max() == 12.8
    (tmp_path / "seq" / "img1").mkdir()
    assert not holds_tracks(tmp_path / "seq")


def test_mot_truth_keeps_static_people_and_drops_what_is_ignored(tmp_path):
    more = "".join(
        f"{n},{i},5,5,9,9,{tail}\n" for n in (1, 2) for i, tail in ((3, "0,7,1"), (4, "0,1,1"), (5, "0,3,1"))
    )
    path = saved(tmp_path / "gt.txt", as_mot("1,1,0.8") + more)
    assert read(path, fps=FPS).tracks.ids == ["1", "2", "3"]
    assert read(path, fps=FPS, classes="car").tracks.ids == read(path, fps=FPS, classes=3).tracks.ids == ["5"]


@pytest.mark.parametrize(
    "text",
    [
        as_mot().replace(",", " "),
        as_mot().replace(",", ", "),
        "Door\n\n" + as_mot().replace(",", ";").replace(".", ","),
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n" + as_mot(),
        "Report 2026 03 14 10\nframe,id,x,y,w,h,conf,x,y,z\n" + as_mot(),
        as_mot("1,4.5,-7.25,0"),
        as_mot("0.9,0,-1") + "1,9,5,5,9,9,0.8,2,-1\n",
    ],
    ids=["spaces", "spaced", "spreadsheet", "header", "other header", "world places", "tracker's classes"],
)
def test_mot_as_it_is_found(tmp_path, text):
    assert_the_walks(read(saved(tmp_path / "a.txt", text), fps=FPS))


@pytest.mark.parametrize("order", ["frame,id,left,top,right,bottom", "id,frame,left,top,w,h"])
def test_bare_boxes_in_another_order_are_not_taken_for_mot(tmp_path, order):
    path = saved(tmp_path / "a.txt", BOXES[order.split(",")].write_csv(include_header=False))
    with pytest.raises(FootfallError, match="not MOTChallenge's"):
        read(path, fps=FPS)
    assert_the_walks(read(path, fps=FPS, columns=order))


def test_frames_by_their_pictures_or_called_t():
    named = BOXES.select("id", "x", "y", frame=pl.format("cam2/frame_0{}.jpg", "frame"), time=None)
    assert_the_walks(read(named, fps=FPS), boxed=False)
    with pytest.raises(FootfallError, match="frame=t"):
        read(BOXES.select("id", "x", "y", t="frame"), fps=FPS)


def test_ids_that_look_like_comments(tmp_path):
    table = POINTS.with_columns(id=pl.format("# {}", "id"))
    assert read(saved(tmp_path / "a.csv", table)).tracks.ids == ["#_1", "#_2"]


def test_cvat_zipped_with_pictures_and_other_classes(tmp_path):
    with zipfile.ZipFile(tmp_path / "task.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("annotations.xml", as_cvat(f'<track id="7" label="car">{cvat_box(ROWS[0])}</track>'))
        archive.writestr("images/frame_000000.png", b"\x89PNG")
        archive.writestr("__MACOSX/._annotations.xml", b"\0")
    assert_the_walks(file := read(tmp_path / "task.zip", fps=FPS))
    assert (file.name, file.size, file.span) == ("task.zip", SIZE, (0, 10))
    assert file.notes == ["task.zip: 1 row of class car left out."]


def test_cvat_key_frames_are_interpolated_except_outside(tmp_path):
    def box(frame, outside=0):
        return cvat_box({"frame": frame - outside, "left": frame, "top": 0, "right": frame + 2, "bottom": 9}, outside)

    track = f'<annotations><track label="person">{box(0)}{box(4)}{box(5, 1)}{box(20)}{box(21)}</track></annotations>'
    tracks = read(saved(tmp_path / "a.xml", track), fps=1).tracks
    assert tracks.time.tolist() == tracks.boxes[:, 0].tolist() == [0, 1, 2, 3, 4, 20, 21]


def test_tracks_that_were_drawn_or_copied_in_cvat_keep_apart_from_imported_ones(tmp_path):
    def track(number, own, rows):
        attribute = f'><attribute name="track_id">{own}</attribute></box>'
        boxes = "".join(cvat_box(row).replace("/>", attribute) for row in rows)
        return f'<track id="{number}" label="person">{boxes}</track>'

    first, second = (BOXES.filter(id=number).to_dicts() for number in (1, 2))
    halves = track(0, "1", first[:30]) + track(5, "1", first[30:])
    for other in (track(1, "", second), track(2, "1", second)):
        tracks = read(saved(tmp_path / "a.xml", f"<annotations>{halves}{other}</annotations>"), fps=FPS).tracks
        assert (tracks.ids, tracks.offsets.tolist()) == (["1", "6"], [0, 60, 120])


@pytest.mark.parametrize("attribute", ["", ' "Walking"'])
def test_vatic(tmp_path, attribute):
    line = '{id} {left} {top} {right} {bottom} {frame} {lost} 0 1 "{label}"'
    rows = [row | {"lost": 0, "label": "Pedestrian"} for row in BOXES.to_dicts()]
    rows += [rows[0] | {"frame": 99, "lost": 1}, rows[0] | {"id": 3, "label": "Biker"}]
    lines = [line.format(**row) + (attribute if row["frame"] > 20 else "") for row in rows]
    file = read(saved(tmp_path / "annotations.txt", "\n".join(lines)), fps=FPS)
    assert_the_walks(file)
    assert file.span == (0, 10)


def test_cvat_for_images(tmp_path):
    def image(row):
        attribute = f' label="person"><attribute name="track_id">{row["id"]}</attribute></box>'
        return f'<image id="{row["frame"]}">{cvat_box(row).replace("/>", attribute)}</image>'

    assert_the_walks(
        read(saved(tmp_path / "a.xml", f"<annotations>{''.join(map(image, ROWS))}</annotations>"), fps=FPS)
    )


def test_caviar_has_centres_groups_and_25_frames_a_second(tmp_path):
    path = saved(tmp_path / "a.xml", as_caviar())
    assert_the_walks(read(path, fps=FPS))
    assert read(path).span == (0, 65 / 25)


@pytest.mark.parametrize(
    ("comments", "scale"),
    [
        ("# PeTrack project: a.pet\n# framerate: 10 fps\n# id frame x/m y/m z/m\n", 1),
        ("# PeTrack project: a_50fps.pet\n# from fps50.trc, shot at 50 fps\n# framerate: 10\n# id frame x y z\n", 1),
        ("# PeTrack project: in cm 50 fps.pet\n# 10 fps\n# z: height in cm\n# id frame x/m y/m z/cm\n", 1),
        ("# framerate: 10\n# id frame x/cm y/cm z/cm\n\n", 0.01),
        ("#framerate: 10.00\n#X,Y,Z: the agents coordinates (in metres)\n\n#ID\tFR\tX\tY\tZ\n", 1),
    ],
)
def test_petrack(tmp_path, comments, scale):
    rows = BOXES.select("id", "frame", "x", "y", z=1.76).write_csv(include_header=False, separator="\t")
    assert_the_walks(read(saved(tmp_path / "a.txt", comments + rows)), boxed=False, scale=scale)


def outline_text(row):
    return " ".join(f"{row[a] / SIZE[0]:g} {row[b] / SIZE[1]:g}" for a in ("left", "right") for b in ("top", "bottom"))


@pytest.mark.parametrize(
    "line",
    [
        lambda row: f"0 {shares(row)} {row['id']}\n2 0.5 0.5 0.1 0.1 9\n0 0.1 0.1 0.1 0.1",
        lambda row: f"0 {shares(row)} 0.87 {row['id']}\n0 0.1 0.1 0.1 0.1 1",
        lambda row: f"0 {shares(row)}{' 0.5' * 51} {row['id']}",
        lambda row: f"0 {outline_text(row)} 0.87 {row['id']}",
    ],
    ids=["boxes", "scores", "poses", "outlines"],
)
def test_ultralytics_labels(tmp_path, line):
    folder = as_label_folder(tmp_path / "track" / "labels", line)
    for path in (folder, folder.parent):
        assert holds_tracks(path)
        assert_the_walks(read(path, fps=FPS, size="1600x800"))


def test_ultralytics_saved_video_gives_the_size(tmp_path):
    folder = as_label_folder(tmp_path / "labels")
    write_video(tmp_path / "door_2.mp4", [(0, np.zeros((80, 160, 3), np.uint8))], FPS)
    assert_the_walks(read(folder, fps=FPS), scale=0.1)


def test_what_ultralytics_labels_lack(tmp_path):
    with pytest.raises(FootfallError, match=r"--size.*--fps"):
        read(as_label_folder(tmp_path / "a"))
    with pytest.raises(FootfallError, match=r"no track ids.*model\.track"):
        read(as_label_folder(tmp_path / "b", lambda row: f"0 {shares(row)} 0.9"), fps=FPS, size=SIZE)
    saved(tmp_path / "a" / "yard_1.txt", "0 0.5 0.5 0.1 0.1 1")
    with pytest.raises(FootfallError, match=r"several videos \(door_2, yard\)"):
        read(tmp_path / "a", fps=FPS, size=SIZE)


def test_shares_of_the_picture_in_a_table():
    table = BOXES.select("id", "time", pl.col("left", "right") / SIZE[0], pl.col("top", "bottom") / SIZE[1])
    assert_the_walks(read(table, size=SIZE))


def frame_record(row):
    box = {"x1": row["left"], "y1": row["top"], "x2": row["right"], "y2": row["bottom"]}
    return {"frame": row["frame"], "objects": [{"name": "person", "class": 0, "track_id": row["id"], "box": box}]}


def test_json_of_several_shapes(tmp_path):
    frames = {"fps": FPS, "frames": [*map(frame_record, ROWS), {"frame": 70, "objects": []}]}
    tracks = [{"id": n, "points": POINTS.filter(id=n).drop("id").to_dicts()} for n in (1, 2)]
    assert_the_walks(read(saved(tmp_path / "a.json", json.dumps(frames, indent=1))))
    assert_the_walks(read(saved(tmp_path / "b.json", json.dumps(tracks))), boxed=False)
    assert_the_walks(read(saved(tmp_path / "c.jsonl", "\ufeff" + as_json_lines() + "\n\n")), boxed=False)


def test_a_workbook_with_notes_a_title_and_dates(tmp_path):
    book, start = Workbook(), datetime(2026, 5, 1, 23, 59, 58)
    book.active.append(["Notes"])
    book.create_chartsheet().add_chart(BarChart())
    sheet = book.create_sheet("Door")
    for row in ([], [None, "Front door"], [], [None, "ID", "Time", "X", "Y"]):
        sheet.append(row)
    for row in ROWS:
        sheet.append([None, row["id"], start + timedelta(seconds=row["time"]), str(row["x"]), row["y"]])
    book.save(tmp_path / "a.xlsx")
    assert_the_walks(file := read(tmp_path / "a.xlsx", timezone="Asia/Tokyo"), boxed=False)
    assert file.clock.isoformat() == "2026-05-01T23:59:58+09:00"
    sheet["D9"] = "left"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(FootfallError, match="line 9 has 'left' for X"):
        read(tmp_path / "a.xlsx")
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(FootfallError, match="several sheets"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("column", "values", "asked", "kept"),
    [
        ("class_name", ["Person", "dog"], None, ["1"]),
        ("class_id", [2, 0], None, ["2"]),
        ("class", [1, 1], None, ["1", "2"]),
        ("label", ["queueing", "browsing"], None, ["1", "2"]),
        ("label", ["staff", "queueing"], None, ["1", "2"]),
        ("label", ["guard", "trolley"], None, ["1"]),
        ("label", [0, 1], None, ["1", "2"]),
        ("class_name", ["person", "dog"], "Dog", ["2"]),
        ("class_id", [2, 0], [2], ["1"]),
        ("class_name", ["person", "dog"], "all", ["1", "2"]),
    ],
)
def test_only_people_are_kept_unless_asked(tmp_path, column, values, asked, kept):
    table = POINTS.with_columns(pl.Series(column, np.repeat(values, 60)))
    assert read(saved(tmp_path / "a.csv", table), classes=asked).tracks.ids == kept


def test_a_file_with_no_people_says_what_it_has():
    with pytest.raises(FootfallError, match=r"\(car\).*--classes car"):
        read(POINTS.with_columns(label=pl.lit("car")))


def test_recordings_that_were_put_in_one_file_are_not_mixed_up():
    other = POINTS.with_columns(pl.col("x") + 50)
    with pytest.raises(FootfallError, match="one id in two places"):
        read(pl.concat([POINTS, other]))
    with pytest.raises(FootfallError, match=r"several sources \(a, b\)"):
        read(pl.concat([POINTS.with_columns(camera=pl.lit("a")), other.with_columns(camera=pl.lit("b"))]))


def test_a_small_csv_needs_no_other_formats_library(tmp_path):
    script = "import sys, footfall; footfall.analyze(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, saved(tmp_path / "a.csv", POINTS)], text=True)
    assert "footfall.formats.delimited" in loaded
    assert not {"defusedxml", "fastexcel", "xlsxwriter", "av", "pandas"} & set(loaded.split())


@pytest.mark.parametrize(
    ("name", "fps", "tracks", "rows"),
    [
        ("tracks/formats/cvat_video_jaad_0004.xml", 30, 2, 295),
        ("tracks/formats/mot17_09_gt.txt", 30, 27, 5325 + 514),
        ("tracks/formats/petrack_bottleneck.txt", None, 75, 63110),
        ("tracks/caviar/cols1gt.xml", None, 6, 1401),
        ("video/adl_rundle_6/gt", None, 24, 5009),
    ],
)
def test_public_files(shared, name, fps, tracks, rows):
    file = read(shared / name, fps=fps)
    assert (len(file.tracks), len(file.tracks.time), file.tracks.time.min()) == (tracks, rows, 0)
