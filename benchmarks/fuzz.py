"""Damage sample files of each format, and report any that gets something other than a reading or a message.

    uv run benchmarks/fuzz.py SECONDS FOLDER [SEED]

The first file that shows each fault is kept in FOLDER.
"""

import io
import json
import random
import re
import sys
import time
import traceback
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

import footfall
from footfall.formats.hints import Hints
from footfall.formats.labels import read_labels, read_spans
from footfall.formats.names import OUR_NAMES
from footfall.formats.read import holds_tracks, read_tracks

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from api.test_export import AGGREGATED, TABULAR
from support import track_files

HINTS = Hints(25, size=track_files.SIZE)
SLOW_S = 2
NAMES = [*OUR_NAMES, "clock_time", "status", "xywh"]
WORDS = [
    *b"-1 0 1e308 1e-320 -1e15 99999999999999999999 1700000000 45365.5 nan inf null [] {} true 1,234 0.5 ^.*$".split(),
    *b'" , ; # < > &#0; \\ud800 ( 10:00 25:61:00 2026-03-29T02:30:00 0001-01-01T00:00Z +99:99 x time id STOP'.split(),
    *(b"", b" ", b"\n", b"\r", b"\t", b"\0", b"\xff", "٣".encode(), b"[[1,2],[3]]"),
]


def samples(folder):
    points = track_files.POINTS.gather_every(10)
    stamped = points.with_columns(time=pl.format("2026-10-25T02:59:{}", pl.col("time") + 10))
    boxes = track_files.BOXES.gather_every(10).select("frame", "id", "x", "y", "w", "h", class_id=0, fps=10, camera=1)
    nested = [
        {"frame": row["frame"], "objects": [{"id": row["id"], "bbox": [1, 2, 3, 4]}]} for row in track_files.ROWS[:6]
    ]
    texts = {
        "points.csv": points.write_csv(),
        "commas.csv": "Title\n" + boxes.write_csv(separator=";").replace(".", ","),
        "boxes.csv": boxes.write_csv(),
        "clock.csv": stamped.write_csv(),
        "zoned.csv": stamped.with_columns(pl.col("time") + "+02:00").write_csv(),
        "bare.txt": points.write_csv(include_header=False, separator=" "),
        "mot.txt": track_files.as_mot("1,1,0.5")[:300],
        "petrack.txt": "# framerate: 25 fps\n# id frame x/cm y/cm z/cm\n1 0 1 2 3\n1 1 2 2 3\n",
        "cvat.xml": re.sub(r'<box frame="\d\d".*\n', "", track_files.as_cvat()),
        "caviar.xml": re.sub(r'<frame number="(\d\d|[1-4])".*\n', "", track_files.as_caviar()),
        "lines.jsonl": points.write_ndjson(),
        "nested.json": json.dumps(nested),
        "labels.csv": "track_id,label\n1,a\n2,b\n",
        "aggregated.csv": AGGREGATED,
        "tabular.csv": TABULAR,
        "yolo/a_1.txt": "0 0.5 0.5 0.1 0.2 1\n0 0.2 0.5 0.1 0.2 2\n",
        "outlines/a_1.txt": "0 0.5 0.5 0.1 0.2 0.3 0.3 0.4 0.4 1\n0 0.2 0.5 0.1 0.2 0.6 0.6 2\n",
    }
    packed = [
        footfall.export(points, folder / name, fps=1, overwrite=True) for name in ("a.xlsx", "a.zip", "a.parquet")
    ]
    return {name: text.encode() for name, text in texts.items()} | {path.name: path.read_bytes() for path in packed}


def damaged(content, chance):
    if content.startswith(b"PK") and chance.random() < 0.7:
        with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(packed := io.BytesIO(), "w") as after:
            victim = chance.choice(
                [name for name in before.namelist() if "theme" not in name and "docProps" not in name]
            )
            for name in before.namelist():
                after.writestr(name, damaged(before.read(name), chance) if name == victim else before.read(name))
        return packed.getvalue()
    for _ in range(chance.choice([1, 1, 2, 4])):
        place, word, kind = chance.randrange(len(content) + 1), chance.choice(WORDS), chance.random()
        token = chance.choice([*re.finditer(rb"[\w.]+", content)] or [None])
        if token and kind < 0.3:
            content = content[: token.start()] + word + content[token.end() :]
        elif token and kind < 0.5:
            content = content.replace(token[0], word)
        elif kind < 0.62:
            content = content[:place]
        elif kind < 0.72:  # one column throughout, below any header
            column = rb"(\n(?:[^,;\n]*[,;]){%d})[^,;\n]*" % chance.randrange(9)
            content = re.sub(column, lambda row, word=word: row[1] + word, content)
        elif kind < 0.8 and (name := chance.choice([*re.finditer(rb"[a-z_]+", content[:200])] or [None])):
            content = content.replace(name[0], chance.choice(NAMES).encode())
        else:
            content = content[:place] + word + content[place + chance.choice([0, len(word), len(word), 30]) :]
    return content


def tracks(path):
    holds_tracks(path)
    found = read_tracks(path, HINTS if path.stat().st_size % 2 else Hints()).tracks
    assert np.isfinite(found.time).all() and np.isfinite(found.points).all()
    assert found.boxes is None or np.isfinite(found.boxes).all()
    assert (np.diff(found.time)[np.diff(found.owner) == 0] > 0).all()


def fault_of(reader, path, outcomes):
    start = time.perf_counter()
    try:
        reader(path)
        outcomes["read"] += 1
    except footfall.FootfallError:
        outcomes["refused"] += 1
    except (Exception, pl.exceptions.PanicException) as error:
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
        return f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}", str(error)[:150]
    return (f"slow: {path.name}", "") if time.perf_counter() - start > SLOW_S else None


def fuzz(seconds, folder, seed):
    warnings.simplefilter("error")
    chance, originals, faults, runs = random.Random(seed), samples(folder), set(), 0
    of_labels = [lambda path: read_labels(path, HINTS), lambda path: read_spans(path, HINTS).of_sources(["door.mp4"])]
    end, outcomes = time.monotonic() + seconds, Counter()
    while time.monotonic() < end:
        name, runs = chance.choice(list(originals)), runs + 1
        path = track_files.saved(folder / "trial" / name, content := damaged(originals[name], chance))
        labelled = name in ("labels.csv", "aggregated.csv", "tabular.csv", "caviar.xml")
        for reader in [tracks, *of_labels] if labelled else [tracks]:
            if (fault := fault_of(reader, path.parent if "/" in name else path, outcomes)) and fault[0] not in faults:
                faults.add(fault[0])
                print(track_files.saved(folder / f"{seed}-{runs}" / name, content), *fault, flush=True)
    print(f"{runs:,} files: {outcomes['read']:,} readings, {outcomes['refused']:,} refusals, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    sys.exit(fuzz(float(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0))
