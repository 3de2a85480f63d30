"""A real dashboard server and a real Chromium, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = (
    os.environ.get("CORRNET_CHROMIUM")
    or shutil.which("chromium")
    or shutil.which("chromium-browser")
)
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE = 90_000
# The server, with any attempt to reach out logged and stopped.
WATCHED = """
import sys
from corrnet_abm.cli import main

def watch(event, arguments):
    lookup = event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "localhost")
    if lookup or event in ("socket.connect", "socket.sendto"):
        print("OUTSIDE REQUEST", event, arguments, file=sys.stderr, flush=True)
        raise OSError("no requests")

sys.addaudithook(watch)
main()
"""


@contextmanager
def dashboard(log):
    """Yields the address and a browser. The server's messages go to the file `log`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", WATCHED, "dashboard", f"--port={port}", "--no-browser"]
    expect.set_options(timeout=PATIENCE)
    with (
        log.open("w") as messages,
        subprocess.Popen(command, stderr=messages, cwd=log.parent) as server,
    ):
        try:
            while "dashboard is at" not in log.read_text():
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            with sync_playwright() as playwright:
                yield (
                    f"http://127.0.0.1:{port}",
                    playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS),
                )
        finally:
            server.kill()


class Tab:
    def __init__(self, page, address):
        self.page, self.canvas = page, page.locator(".network canvas")
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        self.reaches(0)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def type(self, label, value):
        field = self.page.get_by_label(label, exact=True)
        field.fill(str(value))
        field.press("Enter")

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).click(force=True)
        self.page.get_by_role("option", name=option, exact=True).click()

    def reaches(self, period):
        expect(self.canvas).to_have_attribute("data-period", str(period))

    def passes(self, period):
        self.page.wait_for_function(
            f"+document.querySelector('.network canvas').dataset.period > {period}"
        )

    def shows(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    @property
    def period(self):
        return int(self.canvas.get_attribute("data-period"))

    @property
    def spots(self):
        return {spot["id"]: spot for spot in self.canvas.evaluate("canvas => canvas.spots")}
