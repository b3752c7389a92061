"""A camera's password goes only to a server whose certificate is trusted."""

import base64
from contextlib import contextmanager
from threading import Event, Thread

import pytest
from support.servers import H264, RtspServer, Watch, WebServer, certificate, ffmpeg, missing_programs, until

import footfall
from footfall.api.watch import _address
from footfall.live.stream_reader import Disconnection, ReceivedPacket, StreamReader
from footfall.pipeline.config import CameraConfig

pytestmark = pytest.mark.skipif(bool(missing_programs()), reason=f"needs {missing_programs()} on the PATH")
LOOPBACK = ("-addext", "subjectAltName=IP:127.0.0.1")
PASSWORD = "Basic " + base64.b64encode(b"viewer:s3cret").decode()


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    authority = certificate(folder / "authority.pem", "Shop")
    signed = ("-CA", authority, "-CAkey", authority.with_suffix(".key"))
    return {
        "authority": authority,
        "factory": certificate(folder / "factory.pem", "IP Camera 1234"),
        "impostor": certificate(folder / "impostor.pem", "IP Camera 1234", *LOOPBACK),
        "signed": certificate(folder / "signed.pem", "door", *signed, *LOOPBACK),
        "signed for another": certificate(folder / "another.pem", "till", *signed),
    }


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    video = ffmpeg("-f", "lavfi", "-i", "testsrc=d=3:s=160x120:r=10", *H264, "-g", 10, folder / "a.ts")
    for name, *options in (["a"], ["ranges", "-hls_flags", "single_file"], ["mp4", "-hls_segment_type", "fmp4"]):
        ffmpeg("-i", video, "-c", "copy", "-hls_time", 1, "-hls_list_size", 0, *options, folder / f"{name}.m3u8")
    return folder


@contextmanager
def https_camera(media, own, segments_at=""):
    """Yields its address with the password, and the Authorization header of each request."""
    heard = []

    def get(handler):
        heard.append(handler.headers["Authorization"])
        name = {"/live": "a.m3u8"}.get(handler.path, handler.path[1:])
        status, headers, body = 200, {"Content-Type": "application/x-mpegURL"} if "m3u8" in name else {}, b""
        if heard[-1] != PASSWORD:
            status, headers = 401, {"WWW-Authenticate": 'Basic realm="camera"'}
        elif name == "old/a.m3u8":
            status, headers = 302, {"Location": "/a.m3u8"}
        elif not (media / name).exists():
            status = 404
        elif name.endswith("m3u8"):
            body = (media / name).read_text().replace("\na", f"\n{segments_at}a").encode()
        else:
            first, _, last = handler.headers.get("Range", "bytes=0-")[6:].partition("-")
            body = (media / name).read_bytes()[int(first) : int(last) + 1 if last else None]
        handler.send_response(status)
        for header in {**headers, "Content-Length": len(body)}.items():
            handler.send_header(*header)
        handler.end_headers()
        handler.wfile.write(body)

    with WebServer(get, own) as server:
        yield server.url.replace("://", "://viewer:s3cret@"), heard


def receive(url, most=99, **settings):
    """The number of packets that come, and the cause of the first disconnection."""
    reader, packets = StreamReader(_address(CameraConfig(url=url, **settings), "door"), stop := Event()), 0
    Thread(target=reader.run, daemon=True).start()
    while isinstance(item := reader.get(60), ReceivedPacket) and packets < most:
        packets += 1
    stop.set()
    return packets, item.cause if isinstance(item, Disconnection) else ""


CASES = [
    ("factory", None, "self-signed"),
    ("factory", "factory", ""),
    ("impostor", "factory", "self-signed"),
    ("signed", "authority", ""),
    ("signed", "signed", ""),
    ("signed for another", "authority", "for another name"),
    ("signed for another", "signed for another", ""),
]


@pytest.mark.parametrize("path", ["a.ts", "a.m3u8"])
@pytest.mark.parametrize(("own", "named", "fault"), CASES)
def test_https(media, pem, path, own, named, fault):
    with https_camera(media, pem[own]) as (url, heard):
        packets, cause = receive(f"{url}/{path}", certificate=pem.get(named))
    assert (packets, bool(heard), fault in cause) == ((0, False, True) if fault else (30, True, True))
    assert "127.0.0.1" not in cause


@pytest.mark.parametrize("path", ["live", "old/a.m3u8", "ranges.m3u8", "mp4.m3u8"])
def test_each_form_of_playlist_is_read(media, pem, path):
    with https_camera(media, pem["signed"]) as (url, _):
        assert receive(f"{url}/{path}", certificate=pem["authority"]) == (30, "")


@pytest.mark.parametrize("path", ["a.m3u8", "live"])
def test_the_server_of_a_playlists_segments_is_checked_too(media, pem, path):
    with (
        https_camera(media, pem["impostor"]) as (elsewhere, heard),
        https_camera(media, pem["signed"], f"https://{elsewhere.partition('@')[2]}/") as (url, _),
    ):
        packets, cause = receive(f"{url}/{path}", certificate=pem["authority"])
    assert (packets, heard) == (0, [])
    assert "certificate is not trusted" in cause


def test_segments_that_are_gone_are_skipped_and_nothing_is_printed(media, pem, capfd):
    (media / "gaps.m3u8").write_text((media / "a.m3u8").read_text().replace("a0.", "gone0.").replace("a1.", "gone1."))
    with https_camera(media, pem["signed"]) as (url, _):
        assert receive(f"{url}/gaps.m3u8", certificate=pem["authority"]) == (10, "")
    assert capfd.readouterr() == ("", "")


def test_ffmpeg_checks_again_after_the_first_handshake(media, pem, monkeypatch):
    monkeypatch.setattr("footfall.live.tls.TrustStore.verify", lambda *_: None)
    with https_camera(media, pem["impostor"]) as (url, heard):
        assert (receive(f"{url}/a.ts")[0], heard) == (0, [])


def test_the_computers_own_authorities_are_trusted_and_the_check_can_be_turned_off(media, pem, monkeypatch):
    with https_camera(media, pem["signed"]) as (url, _):
        for path in ("a.ts", "a.m3u8"):
            assert receive(f"{url}/{path}", verify_certificate=False) == (30, "")
        monkeypatch.setenv("SSL_CERT_FILE", str(pem["authority"]))
        assert receive(f"{url}/a.ts") == (30, "")


@pytest.mark.parametrize("scheme", ["rtsps", "rtmps"])
def test_rtsps_and_rtmps(media, pem, scheme, tmp_path):
    video = ffmpeg("-i", media / "a.ts", "-c", "copy", tmp_path / "a.mp4")
    with RtspServer(tmp_path, certificate=pem["factory"]) as server, server.publish(video, "cam", loop=True):
        url = f"{scheme}://127.0.0.1:{server.secure_ports[scheme]}/cam"
        until(lambda: receive(url, 5, certificate=pem["factory"])[0] == 5, 30)
        assert receive(url, 5, verify_certificate=False)[0] == 5
        for named in (None, pem["impostor"]):
            assert "certificate is not trusted" in receive(url, 5, certificate=named)[1]


def test_each_camera_of_a_config_file_names_its_own(media, pem, tmp_path):
    (tmp_path / "door.pem").write_bytes(pem["factory"].read_bytes())
    with https_camera(media, pem["factory"]) as (url, _):
        (config := tmp_path / "watch.toml").write_text(
            f'out = "out"\n[[cameras]]\nname = "door"\nurl = "{url}/a.m3u8"\ncertificate = "door.pem"\n'
            f'[[cameras]]\nname = "till"\nurl = "{url}/a.ts"\n'
        )
        with Watch("--config", config) as watch:
            watch.until(lambda: "ended" in [one["state"] for one in watch.of_type("camera")])
            assert watch.stop() == 0
    assert "till is offline: its certificate is not trusted (self-signed certificate)" in "".join(watch.notes)
    assert [round(one.seconds_seen) for one in footfall.load(tmp_path / "out").footage] == [3, 0]


def test_a_bad_certificate_file_is_refused_at_once(media, tmp_path):
    for path, cause in ((media / "a.ts", "holds no certificate"), (tmp_path / "gone.pem", "cannot be opened")):
        with pytest.raises(footfall.FootfallError, match=cause):
            footfall.watch("https://127.0.0.1/a", out=tmp_path / "out", certificate=path)
