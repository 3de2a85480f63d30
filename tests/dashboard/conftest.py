import os
from contextlib import contextmanager

import pytest

from tests.browser import CHROMIUM, Tab, chromium, server


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH, nor named by CORRNET_CHROMIUM")
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """The address of a dashboard, and its log."""
    log = tmp_path_factory.mktemp("server") / "log"
    with server(log) as address:
        yield address, log


@pytest.fixture
def tabs_of(browser):
    """Its tabs are checked for console errors, and for outside requests by page or server."""

    @contextmanager
    def tabs(address, log):
        faults = []

        def watch(request):
            if not request.url.removeprefix("blob:").startswith((address, "data:", "file:")):
                faults.append(request.url)

        def open_tab(link="", width=1366):
            page = context.new_page()
            page.set_viewport_size({"width": width, "height": 768})
            return Tab(page, f"{address}/?{link}")

        with browser.new_context(reduced_motion="reduce") as context:
            context.on("console", lambda line: line.type == "error" and faults.append(line.text))
            context.on("weberror", lambda event: faults.append(event.error))
            context.on("request", watch)
            yield open_tab
        assert not faults
        assert log.read_text().splitlines()[1:] == []

    return tabs


@pytest.fixture
def open_tab(tabs_of, served):
    with tabs_of(*served) as open_tab:
        yield open_tab
