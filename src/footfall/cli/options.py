"""The options that the command only hands on to the Python API, under the same names."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Verb = Callable[..., None]
SOURCE = ("fps", "columns", "classes", "size", "timezone")
PERIOD = ("first_day", "last_day")
CAMERA = ("scene", "model", "min_confidence", "detector", "every_frame", "bin_minutes", "staff_after_minutes", "blur")

# Each has a type, a word for its value in the help (none for a flag), and its help.
OPTIONS: dict[str, tuple[Any, str | None, str]] = {
    "fps": (float, "N", "The true frame rate, where the file has none or a wrong one."),
    "columns": (str, "OURS=THEIRS,...", "A track file's own column names, as x=foot_x,y=foot_y."),
    "classes": (str, "NAME,...", "A track file's classes to keep, in place of people; or all."),
    "size": (str, "WxH", "The picture that a track file's places are on."),
    "timezone": (str, "ZONE", "Such as Europe/Lisbon. By default, this computer's."),
    "start": (str, "TIME", 'When the recording begins, as "2027-01-02 09:30".'),
    "ran": (list[str], "WHEN", 'When a tracker ran: "Mon-Sat 9-18", or START/END. May be repeated.'),
    "scene": (Path, "FILE", "Zones, as LabelMe or footfall JSON."),
    "model": (list[Path], "DIR", "A trained model. May be repeated."),
    "detector": (str, "NAME", "Another detector than footfall's own: an ONNX file or a Hugging Face model."),
    "detections": (Path, "FILE", "Another detector's boxes, as MOT text."),
    "every_frame": (bool, None, "Run the network on every frame; for a GPU."),
    "bin_minutes": (float, "N", "The length of the bins in counts.csv. By default, 15."),
    "staff_after_minutes": (float, "N", "Whoever stays longer is staff, unless they come and go like a customer."),
    "blur": (bool, None, "Make people unrecognisable in thumbnails and video, as by default."),
    "video": (bool, None, "Also write an annotated video of each source."),
    "clips": (bool, None, "Also write a short clip of each activity."),
    "scheduler": (str, "ADDRESS", "Run on this Dask cluster."),
    "overwrite": (bool, None, "Replace the output of a different run."),
    "picture": (Path, "FILE", "A picture to go beneath tracks."),
    "browser": (bool, None, "Open the page, as by default."),
    "port": (int, "N", "By default, any that is free."),
    "hours": (list[str], "TIMES", 'Opening hours, as "9-18" or "Mon-Fri 9-18, Sat 10-16".'),
    "sales": (list[Path], "FILE", "A table of sales, for all the sites or results, or once for each."),
    "config": (Path, "FILE", "A project file: sites, cameras and settings, as TOML."),
    "first_day": (str, "DATE", "The first day of the period, as 2027-01-04."),
    "last_day": (str, "DATE", "Its last day, which is included."),
    "mqtt": (str, "URL", "A broker, as mqtt://user:password@host."),
    "mqtt_prefix": (str, "TOPIC", "By default, footfall."),
    "discovery_prefix": (str, "TOPIC", 'For Home Assistant. By default, homeassistant; "" for none.'),
    "webhook": (list[str], "URL", "Post messages here. May be repeated."),
    "listen": (str, "[HOST:]PORT", "For the live page, /health and /metrics. By default, 127.0.0.1:9747."),
    "keep_days": (float, "N", "Retention: delete what is older. By default, keep all."),
    "certificate": (Path, "FILE", "The cameras' own certificates, or their authority's, as PEM."),
    "verify_certificate": (bool, None, "Check the certificate of an https, rtsps or rtmps camera, as by default."),
    "labels": (Path, "FILE", "A table of track_id,label or of start,end,label; BORIS; CAVIAR; a manual count."),
    "preset": (str, "paper", "The papers' methods; for clips, with reseeding, body following and shake removal."),
    "min_confidence": (float, "P", "Let a model name nothing of which it is less sure."),
    "folds": (int, "N", "Folds of the cross-validation."),
    "examples_per_class": (int, "N", "Train on N of each, test on the rest."),
    "draws": (int, "N", "How often to draw those examples. By default, 10."),
    "partly_labelled": (list[Path], "FOLDER", "Photographs in which some people have no box."),
    "steps": (int, "N", "Of 32 pictures each. By default, 10,000."),
    "method": (str, "NAME", "brox, as by default; brox-fast, jet or dis."),
    "format": (str, "NAME", "boris; or mot, cvat and so on, whatever the suffix."),
    "table": (str, "NAME", "A result's activities, counts or another of its tables."),
    "only": (str, "SOURCE", "One source of a result that has several."),
}
_FLAGS = {"first_day": "from", "last_day": "to"}
_ON_BY_DEFAULT = ("blur", "browser", "verify_certificate")  # so they have a --no- form too


def takes(*names: str) -> Callable[[Verb], Verb]:
    """Add options to a verb. Its `**options` gets only those that were given, so that the API's defaults hold."""

    def decorate(verb: Verb) -> Verb:
        @wraps(verb)
        def call(**given: Any) -> None:
            verb(**{name: value for name, value in given.items() if value is not None or name not in names})

        *own, _ = inspect.signature(verb).parameters.values()
        parameters = [*own, *map(_parameter, names)]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {one.name: one.annotation for one in parameters}
        return call

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    kind, metavar, text = OPTIONS[name]
    flag = _FLAGS.get(name, name.replace("_", "-"))
    flags = f"--{flag}/--no-{flag}" if name in _ON_BY_DEFAULT else f"--{flag}"
    annotation = Annotated[kind | None, Option(flags, metavar=metavar, help=text)]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
