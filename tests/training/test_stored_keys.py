"""Models are stored under the keys of release 0.2.0, whatever their fields are called."""

import json

import pytest
from support.paths import RELEASED

from footfall.pipeline.models import load_model, save_model
from footfall.storage.models import MODEL
from footfall.storage.runs import Destination


@pytest.mark.parametrize("name", ["track-model", "paper-model"])
def test_a_released_model_is_written_back_as_it_was_read(name, tmp_path):
    released, again = RELEASED / "1" / name, tmp_path / name
    save_model(Destination(again, MODEL, {}, False), load_model(released))
    before, after = (json.loads((folder / "model.json").read_text())["values"] for folder in (released, again))
    assert after == before


def test_a_released_action_model_keeps_its_numbers_and_its_way_of_finding_the_actor(tmp_path):
    save_model(
        Destination(tmp_path / "again", MODEL, {}, False), load_model(released := RELEASED / "1" / "action-model")
    )
    before, after = (json.loads((one / "model.json").read_text())["values"] for one in (released, tmp_path / "again"))
    assert (after["clips"], after["windows"]) == (before["clips"], before["windows"])
    assert load_model(tmp_path / "again").recogniser.options.motion.locator == "background"
