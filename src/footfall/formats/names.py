"""The names that columns go by, and which column plays which part."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.raw import RawTable

PER_SECOND = (
    dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e3)
    | dict.fromkeys(("us", "μs", "usec", "microseconds"), 1e6)
    | {"ns": 1e9, "min": 1 / 60, "minutes": 1 / 60}
)
TIME_FORMS = ("time_ms", "time_dmy", "time_mdy")  # parts that a user can give, which also say how to read the time
_SUFFIXES = "|".join(sorted({*PER_SECOND, "s", "sec", "secs", "seconds", "px", "pixels", "m", "cm", "mm"} - {"min"}))
_UNIT = re.compile(rf"(.+?)(?:\s*[(\[](.*)[)\]]|[\s_/]({_SUFFIXES}))")
MAX_NAME = 200
COPY = "\0"  # follows the name of a second column that has it


class Column(NamedTuple):
    name: str
    key: str
    unit: str


def parse_name(name: str) -> Column:
    """Case, spaces and punctuation are ignored, and a unit is set apart: "Time (ms)", "timeMs" and "time_ms" agree."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:MAX_NAME].split(COPY)[0])
    words = unicodedata.normalize("NFKC", words).strip().lower()
    stem, unit = (found[1], found[2] or found[3] or "") if (found := _UNIT.fullmatch(words)) else (words, "")
    return Column(name, re.sub(r"[\W_]", "", stem), unit.strip())


def distinct_names(names: Sequence[object]) -> list[str]:
    """A data frame's columns may not share a name, though a file's may."""
    first = {name: place for place, name in reversed(list(enumerate(map(str, names))))}
    return [name if first[name] == place else f"{name}{COPY}{place}" for place, name in enumerate(map(str, names))]


def by_place(number: int) -> str:
    return f"#{number + 1}"


@dataclass(frozen=True)
class Vocabulary:
    """For each part, the names that it goes by, likeliest first."""

    parts: Mapping[str, str]
    lacks: Callable[[Collection[str]], str]  # what a table with just these parts would still need
    fix: str
    as_text: bool = False  # whether its cells must stay as they are written, and not be tried as numbers

    @cached_property
    def _ranks(self) -> dict[str, list[tuple[str, int]]]:
        ranks: dict[str, list[tuple[str, int]]] = {}
        for part, names in self.parts.items():
            for rank, name in enumerate(names.split()):
                ranks.setdefault(parse_name(name).key, []).append((part, rank))
        return ranks

    def match(self, names: Sequence[str], given: Mapping[str, str]) -> dict[str, Column]:
        """The column for each part that has one. A part that is given as "" has none."""
        columns, found = [parse_name(name) for name in names], {}
        for ours, theirs in given.items():
            part, _, form = ours.partition("_") if ours in TIME_FORMS else (ours, "", "")
            wanted = parse_name(theirs)
            fitting = [
                column
                for place, column in enumerate(columns)
                if theirs in (column.name, by_place(place)) or (wanted.key and wanted[1:] == column[1:])
            ]
            if part in self.parts and theirs and fitting:
                column = min(fitting, key=lambda column: column.name != theirs)
                found[part] = column._replace(unit=form or column.unit)
        taken = {column.name for column in found.values()}
        candidates = [
            (part == "clock", rank, column.unit != "", column.unit not in ("px", "pixels", "s"), place, part)
            for place, column in enumerate(columns)
            for part, rank in self._ranks.get(column.key, ())
            if given.get(part) != ""
        ]
        for *_, place, part in sorted(candidates):
            if part not in found and columns[place].name not in taken:
                found[part] = columns[place]
                taken.add(columns[place].name)
        return found

    def header_among(self, rows: Sequence[Sequence[str]], given: Mapping[str, str]) -> tuple[int, bool]:
        """The first row that names all that is needed, and True; or else the row that comes nearest."""
        given, known = {ours: theirs for ours, theirs in given.items() if not theirs.startswith("#")}, []
        for number, row in enumerate(rows):
            found = self.match(row, given)
            if not self.lacks(found):
                return number, True
            known.append((len(found) if len(found) > 1 else 0, sum(map(bool, row))))
        return (known.index(max(known)) if known else 0), False

    def require(self, raw: RawTable, given: Mapping[str, str]) -> dict[str, Column]:
        """As `match`, without columns whose type does not suit their part, and only if nothing is lacking."""
        names, subject, kinds = raw.table.columns, raw.subject, raw.table.schema
        matched = self.match(names, given)
        found = {part: column for part, column in matched.items() if _suits(kinds[column.name], part)}
        if self.lacks(found) and not self.lacks(matched):
            name = next(column.name for part, column in matched.items() if part not in found)
            raise FootfallError(subject, f"the {name} column holds {kinds[name]}", "Give it plain numbers or text")
        if absent := self.lacks(found):
            raise FootfallError(subject, f"it has no {absent} column, only {listed(names)}", self.fix)
        twins = [parse_name(name)[1:] for name in names]
        for part, column in found.items():
            needed = self.lacks(found.keys() - {part})
            if needed and twins.count(column[1:]) > 1 and given.get(part) != column.name:
                raise FootfallError(subject, f"it has more than one {part} column", "Remove or rename all but one")
        return found


def _suits(kind: pl.DataType, part: str) -> bool:
    if kind == pl.Duration:
        return part in ("time", "start", "end")
    return kind not in (pl.Binary, pl.Object) and (part == "box" or not kind.is_nested())


def listed(names: Sequence[object], most: int = 12) -> str:
    shown = [" ".join(str(name).split(COPY)[0].split())[:40] for name in names[:most]]
    text = ", ".join(filter(None, shown)) + ", ..." * (len(names) > most)
    return "".join(filter(str.isprintable, text)) or "nothing"


PLACES = (
    ("left", "top", "right", "bottom"),
    ("left", "top", "width", "height"),
    ("centre_x", "centre_y", "width", "height"),
    ("box",),
    ("x", "y", "width", "height"),
    ("x", "y"),
    ("centre_x", "centre_y"),
)
"""The sets of parts that say where someone is, best first."""
_TRACK_ID = (
    "track_id tracker_id tracking_id person_id pedestrian_id ped_id pers_id object_id obj_id agent_id target_id "
    "trajectory_id traj_id track_no track_number track particle id person pid tid"
)


def _tracks_lack(found: Collection[str]) -> str:
    absent = ["track_id"] * ("track_id" not in found) + ["time"] * (not {"time", "frame", "date"} & {*found})
    if not any({*parts} <= {*found} for parts in PLACES):
        gaps = [[part for part in parts if part not in found] for parts in (("x", "y"), *PLACES[:3])]
        absent += sorted(gaps, key=len)[0]
    return " or ".join(", ".join(absent).rsplit(", ", 1))


def _box_names(*names: str) -> str:
    return " ".join(f"{prefix}{name}" for prefix in ("", "bb_", "bbox_", "box_") for name in names)


TRACKS = Vocabulary(
    {
        "track_id": _TRACK_ID,
        "time": "time t seconds secs sec elapsed elapsed_time video_time frame_time timestamp ts datetime "
        "time_utc timestamp_utc unix_time epoch clock clock_time time_of_day",
        "frame": "frame frame_index frame_idx frame_number frame_num frame_no frame_nr frame_id frame_count frames fr",
        "date": "date day",
        "x": "x foot_x feet_x x_foot pos_x x_pos position_x x_position x_coord px bbox_x box_x bb_x world_x",
        "y": "y foot_y feet_y y_foot pos_y y_pos position_y y_position y_coord py bbox_y box_y bb_y world_y",
        "left": _box_names("left", "x_min", "min_x", "x1", "xtl", "x_left"),
        "top": _box_names("top", "y_min", "min_y", "y1", "ytl", "y_top"),
        "right": _box_names("right", "x_max", "max_x", "x2", "xbr", "x_right"),
        "bottom": _box_names("bottom", "y_max", "max_y", "y2", "ybr", "y_bottom"),
        "centre_x": _box_names("centre_x", "center_x", "x_centre", "x_center", "cx", "xc", "centroid_x"),
        "centre_y": _box_names("centre_y", "center_y", "y_centre", "y_center", "cy", "yc", "centroid_y"),
        "width": _box_names("width", "w"),
        "height": _box_names("height", "h"),
        "box": "xyxy ltrb tlbr tlwh ltwh xywh bbox box bounding_box",
        "class": "class_name class cls object_class object_type agent_type category label type name",
        "class_id": "class_id cls_id category_id class cls",
        "source": "source camera camera_id video video_id video_name clip sequence",
        "fps": "fps frame_rate",
        "clock": "clock clock_time datetime timestamp",
    },
    _tracks_lack,
    "Give it the columns track_id, time (or frame), x and y, or say which they are, as in --columns x=foot_x,y=foot_y",
)
_LABEL = "label behavior behaviour activity action class category"
_SPAN = {"start": "start start_time begin onset from", "end": "end stop end_time stop_time offset to"}
_EVENT = {"time": "time", "status": "status behavior_type"}


def _labels_lack(found: Collection[str]) -> str:
    return " or ".join(part for part in ("track_id", "label") if part not in found)


def _spans_lack(found: Collection[str]) -> str:
    needed = ("label",) if _EVENT.keys() <= {*found} else ("start", "end", "label")
    return " or ".join(part for part in needed if part not in found)


LABELS = Vocabulary(
    {"track_id": _TRACK_ID.replace(" id ", " subject id "), "label": _LABEL, "frame": "frame", **_SPAN, **_EVENT},
    _labels_lack,
    "Give it the columns track_id and label",
)
SPANS = Vocabulary(
    {
        **_SPAN,
        **_EVENT,
        "label": _LABEL,
        "source": "source",
        "person_id": "person_id",
        "track_id": "track_id",
        "actor": "actor subject",
        "media": "media_file_name media_file media_file_path video clip file",
        "observation": "observation_id",
    },
    _spans_lack,
    "Give it the columns start and end, in seconds, and label",
)
OUR_NAMES = (*dict.fromkeys((*TRACKS.parts, *TIME_FORMS, "label", "start", "end", "person_id", "actor")),)
