"""The names that columns go by, and the role that each has in a table: `x`, `track_id`, `label` and so on."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

PER_SECOND = (
    dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e3)
    | dict.fromkeys(("us", "μs", "usec", "microseconds"), 1e6)
    | {"ns": 1e9, "min": 1 / 60, "minutes": 1 / 60}
)
TIME_FORMS = ("time_ms", "time_dmy", "time_mdy")  # roles for --columns that also say how to read the time
_SUFFIXES = "|".join(sorted({*PER_SECOND, "s", "sec", "secs", "seconds", "px", "pixels", "m", "cm", "mm"} - {"min"}))
_UNIT = re.compile(rf"(.+?)(?:\s*[(\[](.*)[)\]]|[\s_/]({_SUFFIXES}))")
MAX_NAME = 200
COPY = "\0"  # sets a repeated column name apart from the number that makes it distinct


class Column(NamedTuple):
    """A column's name as it is written, and as it is compared."""

    name: str
    key: str  # in lower case, without spaces, punctuation or the unit
    unit: str

    def is_like(self, other: Column) -> bool:
        return (self.key, self.unit) == (other.key, other.unit)


def parse_name(name: str) -> Column:
    """Split a name into its key and unit, so that "Time (ms)", "timeMs" and "time_ms" agree."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:MAX_NAME].split(COPY)[0])
    words = unicodedata.normalize("NFKC", words).strip().lower()
    stem, unit = (found[1], found[2] or found[3] or "") if (found := _UNIT.fullmatch(words)) else (words, "")
    return Column(name, re.sub(r"[\W_]", "", stem), unit.strip())


def distinct_names(names: Sequence[object]) -> list[str]:
    """Return `names` with a suffix on each repeat, as a data frame's columns may not share a name."""
    first = {name: place for place, name in reversed(list(enumerate(map(str, names))))}
    return [name if first[name] == place else f"{name}{COPY}{place}" for place, name in enumerate(map(str, names))]


def by_place(number: int) -> str:
    """Return the name that stands for a column by its position from 0: "#1" for the first."""
    return f"#{number + 1}"


@dataclass(frozen=True)
class Vocabulary:
    """The columns of one kind of table: the roles that they may have, and which of those are required."""

    names: Mapping[str, str]  # for each role, the names that it goes by, likeliest first and separated by spaces
    required: Sequence[Sequence[Sequence[str]]]  # for each requirement, the sets of roles that meet it, usual first
    fix: str  # what to tell a user whose table falls short
    as_text: bool = False  # whether cells must stay as they are written, and not be parsed as numbers

    @cached_property
    def _ranks(self) -> dict[str, list[tuple[str, int]]]:
        ranks: dict[str, list[tuple[str, int]]] = {}
        for role, names in self.names.items():
            for rank, name in enumerate(names.split()):
                ranks.setdefault(parse_name(name).key, []).append((role, rank))
        return ranks

    def match(self, names: Sequence[str], given: Mapping[str, str]) -> dict[str, Column]:
        """Return the column for each role that one of `names` fills.

        `given` maps roles to the names that the user has stated, which come first. A role given as "" gets no column.
        """
        columns, found = [parse_name(name) for name in names], {}
        for ours, theirs in given.items():
            role, _, form = ours.partition("_") if ours in TIME_FORMS else (ours, "", "")
            wanted = parse_name(theirs)
            fitting = [
                column
                for place, column in enumerate(columns)
                if theirs in (column.name, by_place(place)) or (wanted.key and wanted.is_like(column))
            ]
            if role in self.names and theirs and fitting:
                column = min(fitting, key=lambda column: column.name != theirs)
                found[role] = column._replace(unit=form or column.unit)
        candidates = [
            (role == "clock", rank, column.unit != "", column.unit not in ("px", "pixels", "s"), place, role)
            for place, column in enumerate(columns)
            for role, rank in self._ranks.get(column.key, ())
            if given.get(role) != ""
        ]
        for *_, place, role in sorted(candidates):
            if role not in found and all(column.name != names[place] for column in found.values()):
                found[role] = columns[place]
        return found

    def missing(self, roles: Collection[str]) -> str:
        """Return the roles that a table with just `roles` would still need, as words for a message, or ""."""
        absent = []
        for choices in self.required:
            # An unusual set is only asked for if the table has most of it.
            likely = [one for one in choices if sum(role in roles for role in one) >= min(len(one), 2)]
            gaps = [[role for role in one if role not in roles] for one in (choices[0], *likely)]
            absent += sorted(gaps, key=len)[0]
        return " or ".join(", ".join(absent).rsplit(", ", 1))


def listed(names: Sequence[object], most: int = 12) -> str:
    """Return the first `most` names as one short, printable line for a message."""
    shown = [" ".join(str(name).split(COPY)[0].split())[:40] for name in names[:most]]
    text = ", ".join(filter(None, shown)) + (", ..." if len(names) > most else "")
    return "".join(filter(str.isprintable, text)) or "nothing"


BOX = ("left", "top", "right", "bottom")
PLACES = (
    BOX,
    ("left", "top", "width", "height"),
    ("centre_x", "centre_y", "width", "height"),
    ("box",),
    ("x", "y", "width", "height"),
    ("x", "y"),
    ("centre_x", "centre_y"),
)
"""The sets of roles that say where someone is, best first."""
_TRACK_ID = (
    "track_id tracker_id tracking_id person_id pedestrian_id ped_id pers_id object_id obj_id agent_id target_id "
    "trajectory_id traj_id track_no track_number track particle id person pid tid"
)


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
    [[["track_id"]], [["time"], ["frame"], ["date"]], [("x", "y"), *PLACES]],
    "Give it the columns track_id, time (or frame), x and y, or say which they are, as in --columns x=foot_x,y=foot_y",
)
_LABEL = "label behavior behaviour activity action class category"
_SPAN = {"start": "start start_time begin onset from", "end": "end stop end_time stop_time offset to"}
_EVENT = {"time": "time", "status": "status behavior_type"}
LABELS = Vocabulary(
    {"track_id": _TRACK_ID.replace(" id ", " subject id "), "label": _LABEL, "frame": "frame", **_SPAN, **_EVENT},
    [[["track_id"]], [["label"]]],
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
    [[["start", "end"], ["time", "status"]], [["label"]]],
    "Give it the columns start and end, in seconds, and label",
)
OUR_NAMES = (*dict.fromkeys((*TRACKS.names, *TIME_FORMS, "label", "start", "end", "person_id", "actor")),)
