"""`figures`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from footfall.api.arguments import PathName
from footfall.errors import FootfallError
from footfall.pipeline.stored import open_result
from footfall.result import Result
from footfall.storage.runs import Destination, FolderLayout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("svg", "pdf", "png")


@dataclass(frozen=True)
class Figures:
    """A result's charts and maps."""

    drawn: dict[str, Figure] = field(repr=False)
    """Matplotlib's figures, by the names of their files without the suffix."""
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()


def figures(
    result: Result | PathName, out: PathName | None = None, *, format: str = "svg", overwrite: bool = False
) -> Figures:
    """Draw a result's charts and maps with axes, units and a scale, for a paper or a slide.

    Args:
        result: A result, or its folder.
        out: A folder to write them to. It may hold the figures in each format side by side.
        format: "svg", "pdf" or "png".
        overwrite: Let `out` replace the figures of a different result.

    Example:
        >>> made = footfall.figures(footfall.demo("demo").result, "figures", format="pdf")
        >>> made.drawn["paths"].axes[0].get_xlabel()
        'x (px)'
    """
    if (suffix := str(format).lower().removeprefix(".")) not in FORMATS:
        raise FootfallError("format", f'figures cannot be written as "{format}"', "Choose svg, pdf or png")
    result = result if isinstance(result, Result) else open_result(Path(result))
    layout = FolderLayout("set of figures", f"figures-{suffix}.json", 1, ())
    request = {"inputs": sorted(footage.digest or footage.name for footage in result.footage)}
    destination = None if out is None else Destination(Path(out), layout, request, overwrite)

    from footfall.reports.figures.files import draw_figures, save_figure  # Matplotlib is slow to import

    drawn = draw_figures(result)
    notes = [] if drawn else ["Nobody was seen, so there is nothing to draw."]
    if not destination:
        return Figures(drawn, notes=tuple(notes))
    files = {f"{name}.{suffix}": figure for name, figure in drawn.items()}
    with destination.writing({}) as stage:
        unreadable = [name for name, figure in files.items() if not save_figure(figure, stage / name)]
    if unreadable:
        notes.append(
            f"No font here has all the letters in {unreadable[0]}. SVG keeps them, for the reader's own fonts."
        )
    return Figures(drawn, tuple(destination.folder / name for name in files), tuple(notes))
