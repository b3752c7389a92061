"""Kill a batch at random moments, and check that it ends as an undisturbed one does."""

import random
import shutil
import subprocess
import time

from inputs import SHOP, looped
from measure import FOOTFALL, measure

KILLS = 20


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def main(_, folder):
    videos = [looped(clip, minutes, folder) for clip in sorted(SHOP.glob("*.mp*")) for minutes in (1, 2)]
    command = [FOOTFALL, "analyze", *videos, looped(SHOP / "OneStopMoveNoEnter1front.mp4", 20, folder), "--out"]
    undisturbed, killed = folder / "undisturbed", folder / "killed"
    for out in (undisturbed, killed):
        shutil.rmtree(out, ignore_errors=True)
    seconds, _ = measure(*command, undisturbed)
    rng, kills, ends, alike = random.Random(0), 0, 0, 0
    while kills < KILLS or not ends:
        run = subprocess.Popen([*command, killed], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            assert run.wait(rng.uniform(0, 0.7 * seconds) if kills < KILLS else None) == 0
            ends, alike = ends + 1, alike + (contents(killed) == contents(undisturbed))
        except subprocess.TimeoutExpired:
            run.kill()
            run.wait()
            kills += 1
            time.sleep(0.3)
    measure(*command, killed)
    print(f"35 min in 11 files: {seconds:.1f} s. Through {kills} kills it ended {ends} times, {alike} identically;")
    print(f"a last run is {'identical' if contents(killed) == contents(undisturbed) else 'DIFFERENT'}.")
