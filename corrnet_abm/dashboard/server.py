"""Serving the dashboard on loopback, with no request to anywhere else."""

import os
import socket
import warnings
import webbrowser
from collections.abc import Callable
from importlib.util import find_spec
from threading import Thread
from typing import Any

from corrnet_abm.dashboard.filing import MAX_UPLOAD_BYTES
from corrnet_abm.dashboard.launch import Launch
from corrnet_abm.errors import InputError

HOST = "127.0.0.1"
SOLARA_SETTINGS = {
    "SOLARA_APP": "corrnet_abm.dashboard.app",
    "SOLARA_MODE": "production",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "False",
    "SOLARA_ASSETS_PROXY": "True",
    # Solara fetches from here any asset that it lacks. This address cannot be fetched.
    "SOLARA_ASSETS_CDN": "offline:",
    # A tab that closes says so. One that crashes, or loses its connection, is given this long.
    "SOLARA_KERNEL_CULL_TIMEOUT": "30s",
    "SOLARA_THEME_SHOW_BANNER": "False",
    "SOLARA_THEME_LOADER": "plain",
    "SOLARA_THEME_TITLE": "corrnet",
}


# Solara imports the page by its name, so the page finds its launch here.
LAUNCHED: list[Launch] = []


def serve(launch: Launch, port: int, open_browser: bool, announce: Callable[[str], None]) -> None:
    if not all(map(find_spec, ("solara", "anywidget", "uvicorn"))):
        raise InputError(
            'The dashboard needs its extra. In the checkout: pip install ".[dashboard]"'
        )
    launch.setup({}, seed=0)  # This refuses a scenario that is past the dashboard's limits.
    LAUNCHED[:] = [launch]
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(
            f"Port {port} cannot be used ({reason}). Choose another with --port."
        ) from None
    os.environ.update(SOLARA_SETTINGS)
    warnings.filterwarnings("ignore", "Cookies with samesite")  # It concerns embedded pages.

    import uvicorn
    from solara.server.starlette import app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    guarded = TrustedHostMiddleware(_own_pages_only(app), allowed_hosts=[HOST, "localhost"])
    config = uvicorn.Config(
        guarded,
        log_level="warning",
        ws_max_size=2 * MAX_UPLOAD_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    announce(f"The dashboard is at http://{HOST}:{port}. Press Ctrl-C to stop it.")
    if open_browser:
        Thread(target=webbrowser.open, args=[f"http://{HOST}:{port}"], daemon=True).start()
    uvicorn.Server(config).run([listener])


def _own_pages_only(app: Any) -> Any:
    """Browsers let any site open a websocket to any address, and say which site it was."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        headers = dict(scope.get("headers", ()))
        is_own = headers.get(b"origin") == b"http://" + headers.get(b"host", b"")
        if scope["type"] == "websocket" and not is_own:
            await send({"type": "websocket.close"})
        else:
            await app(scope, receive, send)

    return guarded
