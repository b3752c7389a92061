"""A Result as tables and plots in Jupyter."""

from footfall.reports.pages import compare, render, sections_of
from footfall.reports.paths import activity_colours
from footfall.result import Result

MAX_CAMERAS, MAX_ROWS = 3, 10


def render_cell(result: Result) -> str:
    """Return an HTML fragment with no script, whose style reaches nothing else in the notebook."""
    sections, rows = sections_of(result), result.activities.head(MAX_ROWS).to_dicts()
    values = {"comparison": compare(sections), "colours": activity_colours(result.activity_names)}
    return render("notebook.html", result=result, drawn=sections[:MAX_CAMERAS], rows=rows, **values)
