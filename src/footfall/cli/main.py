"""The command, with its verbs in the order of its help."""

import atexit
import gc
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import footfall
from footfall.cli import verbs
from footfall.errors import out_of_memory, redact


class _Verbs(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if hasattr(error, "format_message") and hasattr(error, "message"):  # a usage error quotes the arguments
                error.message = redact(error.message)
            raise


app = typer.Typer(
    cls=_Verbs,
    description="Tell who entered, left, passed by or stopped at the window, from a fixed camera's video or tracks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for verb in verbs.VERBS:
    app.command()(verb)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"footfall {footfall.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    # footfall shares out its own work. The threads of these two cost time, and only get in its way.
    for setting in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(setting, "1")
    # The libraries make a great many objects that never die. Searching them for cycles, at every few hundred more
    # and again on the way out, took a quarter of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="footfall")
    except footfall.FootfallError as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        if starved := out_of_memory(error, "footfall"):
            sys.exit(f"Error: {starved}")
        raise
