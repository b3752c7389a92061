"""Real keys and clicks in Chromium and in Firefox, behind one small interface.

Playwright drives only its own build of Firefox. The one that users have is driven by its Marionette protocol.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

PATIENCE_S = 120  # the first count may compile kernels
WEBDRIVER_KEYS = {
    "Control": "\ue009", "Shift": "\ue008", "Enter": "\ue006", "Escape": "\ue00c", "Space": " ", "Delete": "\ue017",
    "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015",
}  # fmt: skip
# Marionette takes any free port. Firefox looks up no names, so it cannot call home.
FIREFOX_PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}


def eventually(read, wanted=None):
    """Return what `read` gives once that is `wanted`, or else anything true."""
    deadline = time.monotonic() + PATIENCE_S
    while not ((value := read()) if wanted is None else (value := read()) == wanted):
        assert time.monotonic() < deadline, f"it is still {value!r}, and not {wanted!r}"
        time.sleep(0.05)
    return value


class Window:
    def texts(self, selector):
        """The text of each element, or the value of each field."""
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.value ?? e.textContent)")

    def shows(self, selector, texts):
        eventually(lambda: self.texts(selector), texts)

    def click(self, selector, at=(0.5, 0.5), times=1):
        """Click at shares of an element's width and height."""
        element = f"document.querySelector({json.dumps(selector)})"
        self.run(f"{element}.scrollIntoView({{block: 'nearest'}})")
        box = self.run(f"{element}.getBoundingClientRect().toJSON()")
        self.click_at(round(box["x"] + at[0] * box["width"]), round(box["y"] + at[1] * box["height"]), times)


class ChromiumWindow(Window):
    def __init__(self, page):
        self.page, self.go, self.run = page, page.goto, page.evaluate

    def press(self, *chords):
        for chord in chords:
            self.page.keyboard.press(chord)

    def click_at(self, x, y, times):
        self.page.mouse.click(x, y, click_count=times)


class FirefoxWindow(Window):
    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.send("WebDriver:NewSession")
        self.send("WebDriver:SetWindowRect", width=1366, height=900)

    def receive(self):
        return json.loads(self.stream.read(int(b"".join(iter(lambda: self.stream.read(1) or b":", b":")))))

    def send(self, command, **arguments):
        message = json.dumps([0, 1, command, arguments]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self.receive()
        assert error is None, error
        return answer

    def go(self, url):
        self.send("WebDriver:Navigate", url=url)

    def run(self, expression):
        return self.send("WebDriver:ExecuteScript", script=f"return {expression}", args=[])["value"]

    def press(self, *chords):
        steps = []
        for keys in ([WEBDRIVER_KEYS.get(key, key) for key in chord.split("+")] for chord in chords):
            steps += [{"type": "keyDown", "value": key} for key in keys]
            steps += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.send("WebDriver:PerformActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def click_at(self, x, y, times):
        click = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        steps = [{"type": "pointerMove", "x": x, "y": y}, *click * times]
        self.send("WebDriver:PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])
        self.send("WebDriver:ReleaseActions")  # or the next click would count as one more of these


@contextmanager
def firefox_window(program, profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in FIREFOX_PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = int(eventually(lambda: port_file.exists() and port_file.read_text()))
            with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as link, link.makefile("rwb") as stream:
                yield FirefoxWindow(stream)
        finally:
            process.terminate()
