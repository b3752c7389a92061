"""The same scene, as different cameras and tools store it."""

import shutil
from fractions import Fraction

import av
import cv2
import pytest
from support.scripted_sources import assert_follows_script

import footfall
from footfall import FootfallError
from footfall.video.reader import Video, whole
from footfall.video.synthetic.actors import BACK, LEFT, RIGHT, Actor
from footfall.video.synthetic.film import film
from footfall.video.synthetic.stage import SCENE

ACTORS = [
    Actor.at(1, LEFT, 260).walk(180, 226).browse(4).walk(480, 225).walk(480, BACK),
    Actor.at(9, RIGHT, 320).pass_by(),
]
RATE = 10


@pytest.fixture(scope="module")
def pictures():
    return [picture for _, picture in film(ACTORS, 21, RATE)]


def encode(path, pictures, codec="libx264", pixels="yuv420p", options=None, aspect=1, first=0):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, RATE, {"preset": "ultrafast"} | (options or {}))
        (stream.cctx.height, stream.cctx.width), stream.cctx.pix_fmt = pictures[0].shape[:2], pixels
        stream.cctx.sample_aspect_ratio = Fraction(aspect)
        for number, picture in enumerate(pictures, first):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [("a.mp4", "libx264", "yuv420p10le"), ("a.mkv", "ffv1", "gray"), ("a.mkv", "mjpeg", "yuvj422p")],
)
def test_ten_bits_grey_and_full_range(tmp_path, pictures, name, codec, pixels):
    assert_follows_script(footfall.analyze(encode(tmp_path / name, pictures, codec, pixels), scene=SCENE), ACTORS)


def test_interlaced(tmp_path):
    fields = [picture for _, picture in film(ACTORS, 21, 5 * RATE)]
    for top, bottom in zip(fields[::5], fields[1::5], strict=True):
        top[1::2] = bottom[1::2]
    video = encode(tmp_path / "a.ts", fields[::5], options={"flags": "+ildct+ilme"})
    assert_follows_script(footfall.analyze(video, scene=SCENE), ACTORS)


@pytest.mark.parametrize("drawn_on", [(640, 360), (320, 360)], ids=["a player's picture", "a stored frame"])
def test_pixels_that_are_not_square(tmp_path, pictures, drawn_on):
    squeezed = [cv2.resize(picture, (320, 360), interpolation=cv2.INTER_AREA) for picture in pictures]
    result = footfall.analyze(encode(tmp_path / "a.mp4", squeezed, aspect=2), scene=SCENE.fitted_to(drawn_on))
    assert result.footage[0].size == (640, 360)
    assert_follows_script(result, ACTORS)


def test_a_size_that_changes_mid_file(tmp_path, pictures):
    later = [cv2.resize(picture, (1280, 720)) for picture in pictures[100:]]
    halves = encode(tmp_path / "1.ts", pictures[:100]), encode(tmp_path / "2.ts", later, first=100)
    (tmp_path / "both.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    result = footfall.analyze(tmp_path / "both.ts", scene=SCENE)
    assert result.totals().seconds_seen == pytest.approx(21, abs=0.2)
    assert_follows_script(result, ACTORS)


@pytest.fixture
def frames(tmp_path, pictures):
    (folder := tmp_path / "door" / "img1").mkdir(parents=True)
    for number, picture in enumerate(pictures):
        cv2.imwrite(folder / f"frame{number}.{'PNG' if number == 7 else 'jpg'}", picture)
    (folder / "._frame3.jpg").write_bytes(b"what macOS leaves")
    return folder


def test_a_folder_of_frames_is_read_in_natural_order_at_a_rate_that_is_never_guessed(frames):
    with pytest.raises(FootfallError, match=r"no frame rate\. Add --fps"):
        footfall.analyze(frames)
    assert_follows_script(footfall.analyze(frames, fps=RATE, scene=SCENE), ACTORS)
    (frames.parent / "seqinfo.ini").write_text(f"[Sequence]\nimDir=img1\nframeRate={RATE}\n")
    assert_follows_script(footfall.analyze(frames.parent, scene=SCENE), ACTORS)
    assert footfall.track(frames.parent)["track_id"].n_unique() == 2


def test_frames_that_cannot_be_read_are_missing_time(frames):
    for number in range(150, 190):
        (frames / f"frame{number}.jpg").write_bytes(b"\xff\xd8 cut short")
    assert footfall.analyze(frames, fps=RATE).footage[0].missing == ((15, 19),)


def test_a_bare_stream_that_states_no_rate_says_which_was_taken(shared):
    path = shared / "video" / "formats" / "Zhling_1280x720.264"
    assert "25 frames/s was taken" in " ".join(footfall.analyze(path).notes)
    assert "was taken" not in " ".join(footfall.analyze(path, fps=30).notes)


def test_a_playlist_does_not_pull_in_other_files(tmp_path, pictures):
    encode(tmp_path / "private.ts", pictures[:5])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.ts\n")
    with pytest.raises(FootfallError, match=r"list\.mp4"):
        footfall.analyze(tmp_path / "list.mp4")


def test_videos_in_a_recorders_nested_folders_are_found(tmp_path, pictures):
    (tmp_path / "disk" / "2027-01-02" / "door").mkdir(parents=True)
    shutil.move(encode(tmp_path / "a.mp4", pictures[:5]), tmp_path / "disk" / "2027-01-02" / "door" / "09.30.00.mp4")
    (footage,) = footfall.analyze(tmp_path / "disk", timezone="UTC").footage
    assert footage.clock.isoformat() == "2027-01-02T09:30:00+00:00"


@pytest.mark.parametrize(
    ("name", "codec", "fps"),
    [
        *((f"a.{suffix}", "libx264", None) for suffix in ("mp4", "mkv", "avi", "ts", "h264", "flv")),
        ("a.avi", "mpeg4", None),
        ("a.mp4", "libx264", 7),
    ],
)
def test_reading_from_the_middle_gives_the_frames_that_reading_through_does(tmp_path, pictures, name, codec, fps):
    small = [picture[::2, ::2].copy() for picture in pictures]
    parts = whole(encode(tmp_path / name, small, codec, options={"g": "20", "bf": "2"}), fps)
    through = [frame for frame in Video(parts).frames() if 12.05 <= frame.time < 15.05]
    middle = list((video := Video(parts)).frames(12.05, 15.05))
    assert [frame.time for frame in middle] == pytest.approx([frame.time for frame in through])
    assert [frame.luma.tobytes() for frame in middle] == [frame.luma.tobytes() for frame in through] != []
    assert video.missing == []
