"""The live numbers on a real broker, in Prometheus's format and in a browser."""

import json
import re
import signal
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from threading import Thread

import pytest
from jinja2 import Template
from support.servers import Mosquitto, StagedCamera, Subscriber, Watch, missing_programs, until

import footfall
from footfall import Zone
from footfall.live.mqtt_sink import MqttSink
from footfall.live.numbers import KINDS, NumberKey, Reading
from footfall.live.publisher import Publisher
from footfall.scene.files import scene_as_json
from footfall.storage.database import writing_database
from footfall.storage.database_rows import CameraRow, Changes
from footfall.video.synthetic.actors import BACK, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

pytestmark = pytest.mark.skipif(bool(missing_programs()), reason=f"needs {missing_programs()} on the PATH")

GOING_IN = Actor.at(0, RIGHT, 250).walk(520, 228, 1.2).walk(520, BACK, 1.2)
GOING_OUT = Actor.at(0, 440, BACK).walk(440, 240, 1.2).walk(RIGHT, 280, 1.2)
OCCUPANCY = "footfall/sites/leeds/occupancy"
PROJECT = """
scene = "zones.json"
[[cameras]]
name = "front"
site = "leeds"
url = "{}"
[[cameras]]
name = "back"
site = "leeds"
url = "{}"
[[alerts]]
name = "<b>full</b>"
number = "occupancy"
at_least = 2
for_s = 1
clear_after_s = 1
"""
# The options of Home Assistant's MQTT sensor and binary sensor that are used, from its documentation.
COMMON = {
    "name",
    "unique_id",
    "state_topic",
    "value_template",
    "availability_topic",
    "device",
    "origin",
    "device_class",
}
OPTIONS = {
    "sensor": COMMON | {"unit_of_measurement", "state_class", "last_reset_value_template", "icon"},
    "binary_sensor": COMMON | {"payload_on", "payload_off"},
}


def retained(broker):
    """What someone who subscribes now is given."""
    with Subscriber(broker, f"late{time.monotonic_ns()}") as late:
        late._client.publish("end", "end", qos=1)
        until(lambda: ("end", "end") in late.received)
    return {topic: text for topic, text in late.received if topic != "end"}


def test_two_doors_a_kill_and_an_outage(tmp_path, browser):
    line = Zone("step", "line", ((560, 205), (560, 300)), True, (400, 250))
    (tmp_path / "zones.json").write_text(json.dumps(scene_as_json(replace(SCENE, zones=(*SCENE.zones, line)))))
    with ExitStack() as held:
        broker, front, back = map(held.enter_context, (Mosquitto(tmp_path), StagedCamera(), StagedCamera()))
        subscriber, page = held.enter_context(Subscriber(broker)), held.enter_context(browser.new_page())
        (config := tmp_path / "project.toml").write_text(PROJECT.format(front.url, back.url))
        watch = held.enter_context(Watch("--config", config, "--out", tmp_path / "out", "--mqtt", broker.url))

        def becomes(value, topic=OCCUPANCY):
            watch.until(lambda: subscriber.values(topic)[-1:] == [value])

        def shown(text):
            watch.until(lambda: re.search(text, page.inner_text("body")))

        for door in ("front", "back"):
            becomes(0, f"footfall/cameras/{door}/people_in_view")
        assert watch.metric("footfall_activities_total") == [0] * 10
        page.goto(watch.url)
        shown(r"0\sinside now")
        for door in (front, back):
            door.play(GOING_IN)
        becomes(2)
        shown(r"(?s)<b>full</b>: firing.*2\sinside now")
        assert (watch.metric("footfall_occupancy"), watch.metric("footfall_alert_firing")) == ([2], [1])

        watch.stop(signal.SIGKILL)
        until(lambda: ("footfall/available", "offline") in subscriber.received)
        until(lambda: re.search(r"(?s)not answering.*–\sinside now", page.inner_text("body")))
        subscriber.received[:] = [one for one in subscriber.received if one[0] == "footfall/alerts"]
        watch.start()
        becomes(2)
        becomes(1, "footfall/cameras/front/step/crossings_in_today")
        assert json.loads(retained(broker)[OCCUPANCY])["value"] == 2

        back.up = False
        becomes(None)
        page.goto(watch.url)
        shown(r"(?s)A door is not being watched.*–\sinside now")
        assert watch.metric("footfall_occupancy") == []
        back.up = True
        becomes(2)
        front.play(GOING_OUT)
        becomes(0, "footfall/alerts/<b>full<%2Fb>/alert_firing")
        assert watch.stop() == 0
        until(lambda: subscriber.received[-1] == ("footfall/available", "offline"))
    assert [value for value in subscriber.values(OCCUPANCY) if value is not None] == [2, 2, 1]
    alerts = {one["message_id"]: one for one in subscriber.messages if one["type"] == "alert"}
    assert [one["state"] for one in alerts.values()] == ["firing", "cleared"]
    assert len({one["id"] for one in alerts.values()}) == 1
    assert "number" not in {one["type"] for one in watch.messages}
    assert footfall.load(tmp_path / "out").totals().counts["entering"] == 2


@contextmanager
def showing(folder, broker, readings, notes=None):
    with writing_database(folder / "out") as database:
        sink = MqttSink(broker.url, "shop/1", print if notes is None else notes.append, "homeassistant")
        publisher = Publisher(sink, database, print, lambda: readings)
        database.register_sinks({publisher.outbox.sink: sink.kind})
        event = {"type": "new", "source": "door", "message_id": "m"}
        database.save(CameraRow("door", 0.0, "UTC", 2, 2), Changes(messages=[event]))
        (thread := Thread(target=publisher.run)).start()
        try:
            until(lambda: publisher.delivered)
            yield publisher
        finally:
            publisher.finish()
            thread.join()


def test_discovery_follows_home_assistants_documentation(tmp_path):
    day = "2027-03-01T00:00:00+00:00"
    readings = {NumberKey("alert_firing", alert="status"): Reading(1)}
    for number, kind in list(KINDS.items())[:-1]:
        readings[NumberKey(number, "a/b #1+\n")] = Reading(3, day if kind.daily else None)
        for zone in ("入口", "出口", "{{ 1 }}"):
            readings[NumberKey(number, "a", "status", zone)] = Reading()
    with Mosquitto(tmp_path) as broker, showing(tmp_path, broker, readings):
        topics = retained(broker)
    configs = {topic: json.loads(text) for topic, text in topics.items() if topic.startswith("homeassistant/")}
    assert len({config["unique_id"] for config in configs.values()}) == len(readings)
    states = []
    for topic, config in configs.items():
        component = re.fullmatch(r"homeassistant/(\w+)/[a-zA-Z0-9_-]+/config", topic)[1]
        assert config.keys() <= OPTIONS[component]
        assert all((config["device"]["identifiers"], config["device"]["name"], config["origin"]["name"]))
        assert topics[config["availability_topic"]] == "online"
        payload = json.loads(topics[config["state_topic"]])
        states.append(Template(config["value_template"]).render(value_json=payload))
        if component == "binary_sensor":
            assert states[-1] == config["payload_on"]
        if template := config.get("last_reset_value_template"):
            assert config["state_class"] == "total"
            assert Template(template).render(value_json=payload) == (day if payload["value"] else "")
        if config.get("device_class") == "duration":
            assert config["unit_of_measurement"] == "s"
    assert set(states) == {"1", "3", "None"}
    assert [topic for topic in topics if re.fullmatch(r"shop/1/([^/]+/status|[^/]+)", topic)] == ["shop/1/available"]


def test_a_broker_that_forgets_is_told_again_and_a_number_that_is_gone_is_removed(tmp_path):
    kept, gone = ({NumberKey("occupancy", site): Reading(4)} for site in ("leeds", "york"))
    with Mosquitto(tmp_path, "persistence false") as broker:
        with showing(tmp_path, broker, kept | gone):
            before = retained(broker).keys()
            broker.stop(), broker.start()
            until(lambda: retained(broker).keys() == before)
        with showing(tmp_path, broker, kept):
            assert retained(broker).keys() == {topic for topic in before if "york" not in topic}
    assert len(before) == 5


def test_a_broker_that_allows_only_the_earlier_topics_still_gets_them(tmp_path):
    (acl := tmp_path / "acl").write_text("topic read #\ntopic write shop/1/available\ntopic write shop/1/events\n")
    readings, notes = {NumberKey("occupancy", site): Reading(4) for site in "abc"}, []
    with (
        Mosquitto(tmp_path, f"acl_file {acl}") as broker,
        Subscriber(broker) as subscriber,
        showing(tmp_path, broker, readings, notes) as publisher,
    ):
        until(lambda: subscriber.messages)
        assert (publisher.cause, publisher.outbox.refused_count) == ("", 0)
    assert [note.split(":")[0] for note in notes] == [
        "the MQTT broker refused Home Assistant's discovery",
        "the MQTT broker refused live numbers",
    ]
