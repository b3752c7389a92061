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
    "columns": (str, "ROLE=NAME,...", "Which of a table's columns to use, as in x=East,y=South."),
    "classes": (str, "NAME,...", 'The classes to keep from a track file, or "all". By default, only people.'),
    "size": (str, "WxH", "The size of the picture that a track file's positions refer to, as in 640x360."),
    "timezone": (str, "ZONE", "The time zone, such as Europe/Lisbon. By default, this computer's."),
    "start": (str, "TIME", 'When the recording begins, as "2027-01-02 09:30".'),
    "ran": (list[str], "WHEN", 'When a track file\'s tracker was running: "Mon-Sat 9-18" or START/END. Repeatable.'),
    "scene": (Path, "FILE", "A scene file with the zones, from the studio or from LabelMe."),
    "model": (list[Path], "DIR", "A model folder that train or the studio wrote. Repeatable."),
    "detector": (str, "NAME", "Find people with this ONNX file or Hugging Face model, and not the built-in network."),
    "detections": (Path, "FILE", "Track these boxes, in MOTChallenge text, instead of detecting people."),
    "every_frame": (bool, None, "Run the detector on the whole of every frame. This is slow without a GPU."),
    "bin_minutes": (float, "N", "The length of the bins in counts.csv. By default, 15."),
    "staff_after_minutes": (
        float,
        "N",
        "Treat a longer stay as staff, unless it looks like a customer's. By default, 30.",
    ),
    "blur": (bool, None, "Blur people in thumbnails and video. On by default."),
    "video": (bool, None, "Also write an annotated video of each source."),
    "clips": (bool, None, "Also write a short clip of each activity."),
    "scheduler": (str, "ADDRESS", "Run on the Dask cluster that has this scheduler."),
    "overwrite": (bool, None, "Replace the output of a different run."),
    "picture": (Path, "FILE", "A picture of the place, to draw a track file's paths on."),
    "browser": (bool, None, "Open the page in a browser. On by default."),
    "port": (int, "N", "The port to serve the page on. By default, any free one."),
    "hours": (list[str], "TIMES", 'Opening hours, as "9-18" or "Mon-Fri 9-18, Sat 10-16".'),
    "sales": (list[Path], "FILE", "A table of sales. Give one for all the sites or results, or one for each."),
    "config": (Path, "FILE", "A project file: sites, cameras and settings, as TOML."),
    "first_day": (str, "DATE", "The first day of the period, as 2027-01-04."),
    "last_day": (str, "DATE", "The last day of the period, which is included."),
    "mqtt": (str, "URL", "Publish to this MQTT broker, given as mqtt://user:password@host."),
    "mqtt_prefix": (str, "TOPIC", "The start of every MQTT topic. By default, footfall."),
    "discovery_prefix": (
        str,
        "TOPIC",
        'Home Assistant\'s discovery prefix. By default, homeassistant; "" turns it off.',
    ),
    "webhook": (list[str], "URL", "Post each message to this address. Repeatable."),
    "listen": (str, "[HOST:]PORT", "Where to serve the live page, /health and /metrics. By default, 127.0.0.1:9747."),
    "keep_days": (float, "N", "Delete stored people and counts after this many days. By default, keep them all."),
    "certificate": (Path, "FILE", "A PEM file with the cameras' own certificates, or their authority's, to trust."),
    "verify_certificate": (bool, None, "Check the certificate of an https, rtsps or rtmps camera. On by default."),
    "labels": (
        Path,
        "FILE",
        "A table of track_id,label or start,end,label, a BORIS or CAVIAR file, or a manual count.",
    ),
    "preset": (
        str,
        "paper",
        "Use the two papers' methods. For clips it adds reseeding, body following and shake removal.",
    ),
    "min_confidence": (float, "P", "Reject a model's label if its confidence is below P, from 0 to 1."),
    "folds": (int, "N", "The number of cross-validation folds."),
    "examples_per_class": (int, "N", "Instead of folds, train on N examples of each class and test on the rest."),
    "draws": (int, "N", "How many times to draw those examples at random. By default, 10."),
    "partly_labelled": (list[Path], "FOLDER", "More photographs, in which some people have no box. Repeatable."),
    "steps": (int, "N", "The number of training steps, of 32 pictures each. By default, 10,000."),
    "method": (str, "NAME", "The algorithm: brox (the default), brox-fast, jet or dis."),
    "format": (str, "NAME", "The format, such as boris, mot or cvat. By default, the suffix of --out decides."),
    "table": (str, "NAME", "Which of a result's tables to write, such as activities, counts or tidy."),
    "only": (str, "SOURCE", "Export only this source, from a result that has several."),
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
