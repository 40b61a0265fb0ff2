"""Drives the real Chromium over its DevTools pipe, with real mouse and key events."""

import base64
import io
import json
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

FLAGS = "--headless --no-sandbox --disable-background-networking --remote-debugging-pipe"


class Tab:
    """One page. Each call returns when the browser has answered it."""

    def __init__(self, process):
        self._process, self._unread, self._calls, self._session = process, b"", 0, {}
        self._events, self.errors = [], []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Page.enable")
        self.call("Runtime.enable")

    def call(self, method, **params):
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._read()).get("id") != self._calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, url, width=1200, height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        for each in ("about:blank", url):  # or a new fragment alone would load nothing
            self.navigate("Page.navigate", url=each)

    def navigate(self, method, **params):
        self._events.clear()
        self.call(method, **params)
        while "Page.frameStoppedLoading" not in self._events:
            self._read()
        self.frames()

    def back(self):
        history = self.call("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"] - 1]
        self.navigate("Page.navigateToHistoryEntry", entryId=entry["id"])

    def value(self, expression):
        found = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in found, found
        return found["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => e.innerText)")

    def boxes(self, selector):
        """Left, top, right and bottom of each element, in pixels of the window."""
        edges = "map(e => e.getBoundingClientRect()).map(r => [r.left, r.top, r.right, r.bottom])"
        return np.array(self.value(f"[...document.querySelectorAll({selector!r})].{edges}"))

    def frames(self, count=3):
        for _ in range(count):
            self.value("new Promise(requestAnimationFrame)")

    def mouse(self, kind, selector, across=0.5):
        self.value(f"document.querySelector({selector!r}).scrollIntoView({{block: 'nearest'}})")
        left, top, right, bottom = self.boxes(selector)[0].tolist()
        place = {"x": left + across * (right - left), "y": (top + bottom) / 2}
        self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def click(self, selector, across=0.5):
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, selector, across)
        self.frames()

    def press(self, key, code):
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code)

    def picture(self, selector):
        """(rows, columns, 3) of an element, as the user sees it."""
        self.value(f"document.querySelector({selector!r}).scrollIntoView()")
        png = base64.b64decode(self.call("Page.captureScreenshot")["data"])
        window = Image.open(io.BytesIO(png)).convert("RGB")
        return np.asarray(window.crop(self.boxes(selector)[0].round().tolist()), int)

    def _read(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read(1 << 16)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        data, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(data)
        self._events.append(message.get("method"))
        if message.get("method") == "Runtime.exceptionThrown":
            self.errors.append(message["params"])
        return message


@contextmanager
def chromium_tab(profile):
    """Skips where there is no Chromium, and fails if a page's script has thrown."""
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    # It reads file descriptor 3 and writes to 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >&2', "-", program, *FLAGS.split()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, f"--user-data-dir={profile}"], bufsize=0, **pipes) as process:
        try:
            tab = Tab(process)
            yield tab
            assert tab.errors == []
        finally:
            process.terminate()
