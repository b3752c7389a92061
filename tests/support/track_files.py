"""Two people's boxes, and the same as each tool would write them."""

import json

import numpy as np
import polars as pl

from footfall.api.arguments import as_hints
from footfall.formats.read import read_tracks
from footfall.formats.table import tracks_as_table

FPS, SIZE = 10, (1600, 800)
_frame = np.tile(np.arange(60), 2)
_second = np.arange(120) // 60
_waver = np.random.default_rng(0).integers(0, 5, (2, 120))
BOXES = pl.DataFrame(
    {
        "id": _second + 1,
        "frame": _frame + 5 * _second,
        "left": np.where(_second, 1400.5 - 12 * _frame, 100.5 + 15 * _frame) - _waver[0],
        "top": 200.0 + 100 * _second,
        "right": np.where(_second, 1440.5 - 12 * _frame, 140.5 + 15 * _frame) + _waver[1],
        "bottom": 320.0 + 100 * _second,
    }
).with_columns(
    time=pl.col("frame") / FPS,
    x=(pl.col("left") + pl.col("right")) / 2,
    y=pl.col("bottom"),
    w=pl.col("right") - pl.col("left"),
    h=pl.col("bottom") - pl.col("top"),
    cy=(pl.col("top") + pl.col("bottom")) / 2,
)
ROWS = BOXES.sort("frame", "id").to_dicts()
POINTS = BOXES.select("id", "time", "x", "y")


def read(given, **said):
    return read_tracks(given, as_hints(**said))


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content.write_csv() if isinstance(content, pl.DataFrame) else content
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def assert_the_walks(file, boxed=True, scale=1.0):
    table = tracks_as_table(file.tracks)
    assert table["track_id"].to_list() == BOXES["id"].cast(str).to_list()
    np.testing.assert_allclose(table["time"], BOXES["time"], atol=1e-6)
    places = ["x", "y", "left", "top", "right", "bottom"] if boxed else ["x", "y"]
    assert table.columns[2:] == places
    np.testing.assert_allclose(table[places], BOXES[places].to_numpy() * scale, atol=0.01)


def as_mot(tail="1,-1,-1,-1"):
    return "".join(f"{r['frame'] + 1},{r['id']},{r['left']},{r['top']},{r['w']},{r['h']},{tail}\n" for r in ROWS)


def cvat_box(row, outside=0):
    sides = 'xtl="{left}" ytl="{top}" xbr="{right}" ybr="{bottom}"'.format(**row)
    return f'<box frame="{row["frame"] + outside}" outside="{outside}" occluded="0" keyframe="1" {sides}/>\n'


def as_cvat(more=""):
    tracks = "".join(
        f'<track id="{number}" label="Person">\n{"".join(map(cvat_box, rows))}{cvat_box(rows[-1], 1)}</track>\n'
        for number in (1, 2)
        if (rows := BOXES.filter(id=number).to_dicts())
    )
    size = "<original_size><width>1600</width><height>800</height></original_size>"
    meta = f"<meta><task><size>100</size>{size}</task></meta>"
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<annotations><version>1.1</version>{meta}{tracks}{more}</annotations>'
    )


def as_caviar(context=lambda row: ("walking", "browsing")[row["id"] - 1]):
    def thing(tag, row):
        box = '<box xc="{x}" yc="{cy}" w="{w}" h="{h}"/>'.format(**row)
        labels = f"<movement>walking</movement><context>{context(row)}</context>"
        return (
            f'<{tag} id="{row["id"]}">{box}<hypothesislist><hypothesis>{labels}</hypothesis></hypothesislist></{tag}>'
        )

    frames = (
        f'<frame number="{number}"><objectlist>{"".join(thing("object", row) for row in rows)}</objectlist>'
        f"<grouplist>{thing('group', rows[0] | {'x': 5})}</grouplist></frame>\n"
        for number in range(65)
        if (rows := BOXES.filter(frame=number).to_dicts())
    )
    return f'<dataset name="a">{"".join(frames)}</dataset>'


def as_json_lines():
    return "".join(json.dumps({name: row[name] for name in POINTS.columns}) + "\n" for row in ROWS)


def shares(row):
    return "{:g} {:g} {:g} {:g}".format(row["x"] / SIZE[0], row["cy"] / SIZE[1], row["w"] / SIZE[0], row["h"] / SIZE[1])


def as_label_folder(folder, line=lambda row: f"0 {shares(row)} {row['id']}"):
    for number in range(65):
        saved(folder / f"door_2_{number + 1}.txt", "".join(f"{line(row)}\n" for row in ROWS if row["frame"] == number))
    return folder
