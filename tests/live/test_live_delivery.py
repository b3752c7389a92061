"""What becomes of a message that a broker or a webhook does not take."""

import shutil
import signal
import socket
import time
from contextlib import contextmanager
from email.utils import formatdate
from threading import Thread

import pytest
from support.paths import RELEASED
from support.scripted_sources import as_video
from support.servers import Mosquitto, Subscriber, Watch, WebServer, free_port, missing_programs, until

import footfall
from footfall.live.mqtt_sink import MqttSink
from footfall.live.publisher import Publisher
from footfall.live.webhook_sink import WebhookSink
from footfall.storage.database import writing_database
from footfall.storage.database_rows import CameraRow, Changes
from footfall.video.synthetic.actors import DEMO_ACTORS

pytestmark = pytest.mark.skipif(bool(missing_programs()), reason=f"needs {missing_programs()} on the PATH")
MESSAGES = [{"type": "new", "source": "door", "message_id": f"m{number}"} for number in range(4)]


@contextmanager
def delivering(folder, sink, messages=MESSAGES):
    with writing_database(folder / "out") as database:
        publisher = Publisher(sink, database, print)
        database.register_sinks({publisher.outbox.sink: sink.kind})
        database.save(CameraRow("door", 0.0, "UTC", 2, 2), Changes(messages=list(messages)))
        (thread := Thread(target=publisher.run)).start()
        try:
            yield publisher
        finally:
            publisher.finish()
            thread.join()
            database.clear_outbox()


def ids(messages):
    return " ".join(message["message_id"] for message in messages)


@pytest.mark.parametrize("status", [400, 413, 422, 403, 500])
def test_a_refused_message_holds_up_no_other_and_is_kept(status, tmp_path, monkeypatch):
    monkeypatch.setattr("footfall.live.publisher.SUSPECT_S", 0.3)
    with WebServer() as hook:
        hook.status = lambda _, message: (status if message["message_id"] in ("m1", "m2") else 200, {})
        with delivering(tmp_path, WebhookSink(hook.url, "webhook")) as publisher:
            until(lambda: not publisher.outbox.backlog, 20)
            assert (ids(hook.messages), publisher.outbox.refused_count, publisher.cause) == ("m0 m3", 2, "")
            assert publisher.outbox.latest_refused()[0] == {
                "message_id": "m2",
                "cause": f"it answered with status {status}",
            }
        hook.status = 200
        with delivering(tmp_path, WebhookSink(f"{hook.url}/moved", "webhook"), []) as publisher:
            until(lambda: not publisher.outbox.refused_count, 20)
    assert ids(hook.messages) == "m0 m3 m1 m2"


@pytest.mark.parametrize("status", [401, 404, 429, 500, 503, 302])
def test_a_sink_that_takes_nothing_gets_everything_in_order_later(status, tmp_path):
    tries = []
    with WebServer(lambda handler: (handler.send_response(200), handler.end_headers())) as hook:
        hook.status = lambda *_: (tries.append(1), (status if len(tries) < 3 else 200, {"Location": "/"}))[1]
        with delivering(tmp_path, WebhookSink(hook.url, "webhook")) as publisher:
            until(lambda: not publisher.outbox.backlog, 20)
            assert (ids(hook.messages), publisher.outbox.refused_count) == ("m0 m1 m2 m3", 0)


@pytest.mark.parametrize("header", [lambda: "2", lambda: formatdate(time.time() + 3, usegmt=True)], ids=["s", "date"])
def test_retry_after_is_waited_for(header, tmp_path):
    times = []
    with WebServer() as hook:
        hook.status = lambda *_: (times.append(time.time()), (200 if times[1:] else 429, {"Retry-After": header()}))[1]
        with delivering(tmp_path, WebhookSink(hook.url, "webhook")) as publisher:
            until(lambda: not publisher.outbox.backlog, 20)
    assert times[1] - times[0] >= 1.9


@pytest.mark.parametrize("status", [307, 308])
def test_a_redirect_is_followed_with_the_message(status, tmp_path):
    with WebServer() as old, WebServer() as new:
        old.status = lambda *_: (status, {"Location": f"{new.url}/hook"})
        with delivering(tmp_path, WebhookSink(old.url, "webhook")) as publisher:
            until(lambda: not publisher.outbox.backlog, 20)
    assert new.messages == MESSAGES


def test_what_an_acl_denies_is_kept_until_it_is_allowed(tmp_path, monkeypatch):
    monkeypatch.setattr("footfall.live.publisher.RETRY_REFUSED_S", 0.5)
    (acl := tmp_path / "acl").write_text("topic read #\ntopic write shop/available\ntopic write shop/actions\n")
    action = {"type": "action", "source": "door", "message_id": "m4"}
    with (
        Mosquitto(tmp_path, f"acl_file {acl}") as broker,
        Subscriber(broker) as subscriber,
        delivering(tmp_path, MqttSink(broker.url, "shop", print), [*MESSAGES, action]) as publisher,
    ):
        until(lambda: subscriber.messages and not publisher.outbox.backlog, 20)
        assert (ids(subscriber.messages), publisher.delivered, publisher.outbox.refused_count) == ("m4", 1, 4)
        assert publisher.outbox.latest_refused()[0]["cause"] == 'it answered "Not authorized" on shop/events'
        acl.write_text("topic readwrite #\n")
        broker.process.send_signal(signal.SIGHUP)
        until(lambda: len(subscriber.messages) == 5 and not publisher.outbox.refused_count, 20)


def test_a_message_for_which_the_broker_hangs_up_is_set_aside(tmp_path):
    messages = [MESSAGES[0] | {"padding": "x" * 900}, *MESSAGES[1:]]
    with (
        Mosquitto(tmp_path, "max_packet_size 500") as broker,
        Subscriber(broker) as subscriber,
        delivering(tmp_path, MqttSink(broker.url, "shop", print), messages) as publisher,
    ):
        until(lambda: len(subscriber.messages) == 3, 60)
        assert (ids(subscriber.messages), publisher.outbox.refused_count) == ("m1 m2 m3", 1)


def test_a_broker_without_mqtt_5_still_gets_its_messages(tmp_path):
    def pipe(source, sink):
        while data := source.recv(4096):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)

    def admit_only_version_3(door, port):
        while (hello := (client := door.accept()[0]).recv(4096)).partition(b"MQTT")[2][0] == 5:
            client.sendall(b"\x20\x02\x00\x01")  # CONNACK: unacceptable protocol version
        (inner := socket.create_connection(("127.0.0.1", port))).sendall(hello)
        Thread(target=pipe, args=(inner, client), daemon=True).start()
        pipe(client, inner)

    notes = []
    with (
        Mosquitto(tmp_path) as broker,
        Subscriber(broker) as subscriber,
        socket.create_server(("127.0.0.1", 0)) as door,
    ):
        Thread(target=admit_only_version_3, args=(door, broker.port), daemon=True).start()
        with delivering(tmp_path, MqttSink(f"127.0.0.1:{door.getsockname()[1]}", "shop", notes.append)):
            until(lambda: subscriber.messages == MESSAGES, 30)
    assert "does not speak MQTT 5" in notes[0]


def test_the_command_shows_refused_messages_and_a_camera_that_never_connected(tmp_path):
    video, out = as_video(tmp_path / "door.mp4", DEMO_ACTORS[:1]), tmp_path / "out"
    with WebServer() as hook:
        hook.status = lambda _, message: (400 if message.get("state") == "online" else 200, {})
        with Watch(video, f"till=rtsp://127.0.0.1:{free_port()}/a", "--out", out, "--webhook", hook.url) as watch:
            watch.until(lambda: "ended" in [message.get("state") for message in hook.messages])
            health, refused = watch.get("/health").json(), watch.metric("footfall_refused_messages")
            assert watch.stop() == 0
    first = {"message_id": watch.messages[0]["message_id"], "cause": "it answered with status 400"}
    assert (health["receivers"]["webhook 1"]["latest_refused"], refused) == ([first], [0, 1])
    assert "webhook 1: 1 refused" in watch.notes[-1]

    for folder in (out, out / "cameras" / "till"):
        result = footfall.load(folder)
        assert set(result.counts.filter(source="till")["entering", "seconds_seen"].rows()) == {(None, 0)}
        assert "till has never given a picture" in " ".join(result.notes)
    assert "till" in footfall.report(out).html
    assert [one.name for one in footfall.analyze(out, out=tmp_path / "again").footage] == ["door.mp4", "till"]


def test_a_released_database_opens_and_its_undelivered_messages_go_out(tmp_path):
    released = RELEASED / "1"
    out = shutil.copytree(released / "live", tmp_path / "out")
    stored = footfall.load(out)
    assert stored.activities["activity"].to_list() == ["passing"]
    with WebServer() as hook, delivering(tmp_path, WebhookSink(hook.url, "webhook"), []) as publisher:
        until(lambda: not publisher.outbox.backlog, 20)
    assert [one["id"] for one in hook.messages if one["type"] == "end"] == stored.activities["id"].to_list()
