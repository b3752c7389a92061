"""All of a result's figures, under names that are safe for files."""

import re
import warnings
from pathlib import Path

from matplotlib.figure import Figure

from footfall.measures.tables import measure_cameras
from footfall.reports.figures.counts import camera_figures
from footfall.reports.figures.maps import map_figures
from footfall.reports.figures.sites import site_figures
from footfall.reports.figures.style import Drawn, house_style, plain
from footfall.reports.figures.zones import zone_figures
from footfall.result import Result

MAX_PART_BYTES = 60  # of each name within a file's, which may have 255
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # so that the same result gives the same file


def draw_figures(result: Result) -> dict[str, Figure]:
    """Return the figures by names such as "queue-till", in which the camera comes last if there are several."""
    named: dict[str, Figure] = {}
    with house_style():
        for parts, figure in _all_figures(result):
            name = stem = "-".join(filter(None, map(_slug, parts)))
            number = 1
            while name in named:
                name = f"{stem}-{(number := number + 1)}"
            named[name] = figure
    return named


def save_figure(figure: Figure, path: Path) -> bool:
    """Write a figure in the format of the path's suffix. Return False if it has letters that no font here can draw."""
    format = path.suffix[1:]
    with house_style(), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing from font")
        figure.savefig(path, metadata=UNDATED.get(format))
    # An SVG holds the text itself, for the reader's fonts.
    return format == "svg" or not any("missing from font" in str(one.message) for one in caught)


def _all_figures(result: Result) -> Drawn:
    yield from site_figures(result)
    for camera, measures in zip(result.cameras, measure_cameras(result), strict=True):
        for draw in (camera_figures, zone_figures, map_figures):
            for parts, figure in draw(measures):
                if len(result.cameras) > 1:
                    figure.suptitle(f"{plain(camera.name)}\n{figure.get_suptitle()}")
                    parts = (*parts, camera.name)
                yield parts, figure


def _slug(name: str) -> str:
    """Return only the letters and digits, in one case, as some file systems tell no cases apart."""
    return re.sub(r"[\W_]+", "-", name.lower()).encode()[:MAX_PART_BYTES].decode(errors="ignore").strip("-")
