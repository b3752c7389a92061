"""A Result as tables and plots in Jupyter."""

from footfall.reports.pages import render, sections_of
from footfall.reports.sections import inks_of
from footfall.result import Result

MAX_CAMERAS, MAX_ROWS = 3, 10


def render_cell(result: Result) -> str:
    """A fragment with no script, whose style reaches nothing else in the notebook."""
    sections = sections_of(result)
    values = {
        "sections": sections,
        "drawn": sections[:MAX_CAMERAS],
        "rows": result.activities.head(MAX_ROWS).to_dicts(),
    }
    return render("notebook.html", result=result, inks=inks_of(result), **values)
