"""A Result as tables and plots in Jupyter."""

from footfall.reporting.pages import render, sections_of
from footfall.reporting.sections import inks_of
from footfall.result import Result

MOST_CAMERAS, MOST_ROWS = 3, 10


def render_cell(result: Result) -> str:
    """A fragment with no script, whose style reaches nothing else in the notebook."""
    sections = sections_of(result)
    values = {
        "sections": sections,
        "drawn": sections[:MOST_CAMERAS],
        "rows": result.activities.head(MOST_ROWS).to_dicts(),
    }
    return render("notebook.html", result=result, inks=inks_of(result), **values)
