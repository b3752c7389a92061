"""Files past a limit, and damaged ones, get a message."""

import pytest
from oversized import OVERSIZED
from walks import FPS, as_cvat, assert_the_walks, read, saved

from footfall import FootfallError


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


@pytest.mark.parametrize("size", ["1920", "0x5", "70000x10", (1.5, 2)])
def test_a_size_that_no_picture_has(size):
    with pytest.raises(FootfallError, match="1920x1080"):
        read("a.csv", size=size)
