"""Options that several verbs take."""

from pathlib import Path
from typing import Annotated

import typer

Fps = Annotated[
    float | None, typer.Option(metavar="N", help="The true frame rate, where the file has none or a wrong one.")
]
Detector = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Another detector than footfall's own: an ONNX file or a Hugging Face model."),
]
EveryFrame = Annotated[bool, typer.Option("--every-frame", help="Run the network on every frame; for a GPU.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output of a different run.")]
Data = Annotated[
    Path, typer.Argument(metavar="DATA", help="A track file, a folder of class folders of clips, or video.")
]
Labels = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table of track_id,label or of start,end,label; BORIS; CAVIAR.")
]
Preset = Annotated[str | None, typer.Option(metavar="paper", help="Use the method just as it was published.")]


Columns = Annotated[
    str | None,
    typer.Option(metavar="OURS=THEIRS,...", help="A track file's own column names, as x=foot_x,y=foot_y."),
]
Classes = Annotated[
    str | None, typer.Option(metavar="NAME,...", help="A track file's classes to keep, in place of people; or all.")
]
Size = Annotated[str | None, typer.Option(metavar="WxH", help="The picture that a track file's places are on.")]
Timezone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="Such as Europe/Lisbon. By default, this computer's.")
]
