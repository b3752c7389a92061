"""The file of audits in a result folder."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.audited_days import scripted_day
from support.scripted_sources import as_tracks

import footfall
from footfall.errors import FootfallError
from footfall.measures.audit.outcome import audit_outcomes
from footfall.measures.audit.sampling import open_audit
from footfall.storage.audits import Tap, audits_in, save_taps
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

TAPS = (Tap(direction="in", time=3),)


def test_an_audit_is_kept_when_the_result_is_written_again(tmp_path):
    tracks, out = as_tracks(DEMO_ACTORS), tmp_path / "result"
    result = footfall.analyze(tracks, scene=SCENE, out=out)
    audit = open_audit(result, out, result.cameras[0].name)
    ways = {"entering": "in", "exiting": "out"}
    truth = [(ways[name], time) for actor in DEMO_ACTORS for name, time in actor.truth if name in ways]
    for place in range(len(audit.stretches)):
        save_taps(out, audit.id, place, [Tap(direction=way, time=time + 0.4) for way, time in truth])
    footfall.analyze(tracks, scene=SCENE, out=out, bin_minutes=5, overwrite=True)
    (outcome,) = audit_outcomes(footfall.load(out), out)
    assert (outcome.matched, outcome.accuracy) == (len(truth), 1)


def test_taps_that_are_saved_at_once_are_all_kept(tmp_path):
    audit = open_audit(scripted_day(0).result, tmp_path, "front")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda place: save_taps(tmp_path, audit.id, place, TAPS), range(8)))
    assert [one.taps for one in audits_in(tmp_path).read()[0].stretches[:9]] == [TAPS] * 8 + [None]
    with pytest.raises(FootfallError, match="no such audit or stretch"):
        save_taps(tmp_path, audit.id, -1, TAPS)


@pytest.mark.parametrize(("text", "cause"), [("{", "cannot be read"), ('{"format_version": 99}', "later footfall")])
def test_a_file_that_is_not_understood_is_left_alone(tmp_path, text, cause):
    (tmp_path / "audit.json").write_text(text)
    with pytest.raises(FootfallError, match=cause):
        open_audit(scripted_day(0).result, tmp_path, "front")
    assert (tmp_path / "audit.json").read_text() == text
