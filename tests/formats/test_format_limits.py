"""Files past a limit, and damaged ones, get a message."""

from datetime import timedelta

import polars as pl
import pytest
from support.oversized_files import OVERSIZED
from support.track_files import FPS, POINTS, as_cvat, assert_the_walks, read, saved

from footfall import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.labels import read_labels, read_spans


@pytest.mark.parametrize("name", OVERSIZED)
def test_past_a_limit(tmp_path, name):
    write, message = OVERSIZED[name]
    write(tmp_path / name)
    with pytest.raises(FootfallError, match=f"{name}: .*{message}"):
        read(tmp_path / name, fps=FPS)


def test_nothing_outside_an_xml_file_is_read(tmp_path):
    other = saved(tmp_path / "other.dtd", "<!this would be an error")
    declared = as_cvat().replace("<annotations>", f'<!DOCTYPE annotations SYSTEM "{other.as_uri()}"><annotations>')
    assert_the_walks(read(saved(tmp_path / "a.xml", declared), fps=FPS))
    entity = f'<!DOCTYPE dataset [<!ENTITY e SYSTEM "{other.as_uri()}">]><dataset>&e;</dataset>'
    with pytest.raises(FootfallError, match="entities"):
        read(saved(tmp_path / "b.xml", entity))


@pytest.mark.parametrize("value", [[1, 2], timedelta(1), b"a"], ids=["list", "duration", "bytes"])
def test_a_column_of_an_unusable_type(value):
    table = POINTS.with_columns(start="time", end=pl.col("time") + 1, label=pl.lit("a"))
    odd = pl.Series([value] * len(table))
    assert_the_walks(read(table.with_columns(date=odd, camera=odd)), boxed=False)
    assert len(read_spans(table.with_columns(actor=odd, status=odd), Hints()).spans) == len(table)
    with pytest.raises(FootfallError, match="the id column holds"):
        read(table.with_columns(id=odd))
    with pytest.raises(FootfallError, match="the label column holds"):
        read_labels(table.with_columns(label=odd), Hints())


@pytest.mark.parametrize("size", ["1920", "0x5", "70000x10", (1.5, 2)])
def test_a_size_that_no_picture_has(size):
    with pytest.raises(FootfallError, match="1920x1080"):
        read("a.csv", size=size)
