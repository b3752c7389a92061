"""What a user should be told about a recording or a scene."""

from footfall.scene.zones import Scene
from footfall.types import Footage

ADVICE = {
    "unexplained motion": "much moved that was not recognised as people. If it was not traffic, a door or a screen, "
    "check the annotated video.",
    "low frame rate": "the frames are too far apart to follow people. Record at 5 frames/s or more.",
    "crowd": "people filled much of the picture. Analyse the video again with this version.",  # in older results
    "moving camera": "the camera was moving. Fix it firmly, and turn off any pan, zoom or tracking.",
    "darkness": "the picture was too dark. Add light, or turn on the camera's night mode.",
}


def footage_notes(footage: Footage) -> list[str]:
    """Return a note on the time that is missing, and one for each cause of unreliable counts."""
    notes = []
    if lost := footage.seconds_missing:
        fault = "could not be read" if footage.parts or footage.view else "were not tracked"
        notes.append(f"{footage.name}: {lost:.1f} s {fault}, and count as missing.")
    for cause, advice in ADVICE.items():
        if seconds := sum(span.end - span.start for span in footage.unreliable if span.cause == cause):
            notes.append(f"{footage.name}: the counts for {seconds:.0f} s are unreliable, because {advice}")
    return notes


def scene_notes(scene: Scene, has_models: bool) -> list[str]:
    """Return a note if the scene lacks the zones that the built-in activities need."""
    if has_models or scene.of_kind("entrance"):
        return []
    if scene.of_kind("window"):
        return ['No zone is labelled "entrance", so nobody is counted as entering or exiting.']
    if scene.by_motion_alone:
        return ["The activities come from motion alone, with the shop at the top of the picture."]
    if scene.zones:
        return []
    return [
        "There are no zones, so nobody is counted as entering, exiting, passing or browsing. Draw some in the studio."
    ]
