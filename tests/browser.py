"""A real dashboard server and a real Chromium, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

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
def chromium():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@contextmanager
def server(log, *arguments):
    """Yields the dashboard's address. The server's messages go to the file `log`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", WATCHED, "dashboard", f"--port={port}", "--no-browser"]
    command += arguments
    with (
        log.open("w") as messages,
        subprocess.Popen(command, stderr=messages, cwd=log.parent) as process,
    ):
        try:
            while "dashboard is at" not in log.read_text():
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


class Tab:
    def __init__(self, page, address):
        self.page, self.canvas = page, page.locator(".network canvas").first
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        self.rests()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def control(self, name, kind="text"):
        """`kind` is text, range, checkbox, file or select."""
        tag = "select" if kind == "select" else f"input[type={kind}]"
        return self.page.locator(f'{tag}[name="{name}"]')

    def type(self, name, value):
        self.control(name).fill(str(value))
        self.control(name).press("Enter")

    def choose(self, name, option):
        self.control(name, "select").select_option(option)

    def rests(self):
        """Wait until every message is answered, and the worker has nothing to do."""
        expect(self.page.locator(".corrnet")).to_have_attribute("data-busy", "false")
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def reaches(self, period):
        expect(self.canvas).to_have_attribute("data-period", str(period))

    def passes(self, period):
        self.page.wait_for_function(
            f"+document.querySelector('.network canvas').dataset.period > {period}"
        )

    def shows(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def download(self, label):
        """The name under which it was saved, in the working folder."""
        with self.page.expect_download() as download:
            self.press(label)
        download.value.save_as(download.value.suggested_filename)
        return download.value.suggested_filename

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    @property
    def period(self):
        return int(self.canvas.get_attribute("data-period"))

    @property
    def spots(self):
        return {spot["id"]: spot for spot in self.canvas.evaluate("canvas => canvas.spots")}
