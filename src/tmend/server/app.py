"""The application: its routes, its pages, and running it."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from tmend.base.errors import TmendError
from tmend.server import api, ratings, workbench
from tmend.server.documents import OpenDocuments
from tmend.server.gatekeeper import PAGES, Gatekeeper
from tmend.server.limits import HEAD_BYTES
from tmend.server.protocols import apy, libretranslate, opuscat, tmserver
from tmend.server.refusals import REFUSED, refusal
from tmend.server.service import Services

_STATIC = Path(__file__).with_name("static")
_ADAPTERS = (tmserver.router, opuscat.router, apy.router, libretranslate.router)
_SECONDS_TO_FINISH = 3
"""How long a server that is told to stop waits for the requests under way."""


def create_app(services: Services, token: str = "", survey: ratings.Survey | None = None) -> FastAPI:
    app = FastAPI(
        title="tmend", version=version("tmend"), docs_url=None, redoc_url=None, redirect_slashes=False
    )
    app.state.services, app.state.token, app.state.survey = services, token, survey
    app.state.documents = OpenDocuments()
    app.add_middleware(Gatekeeper, refuse=refusal)
    for kind in REFUSED:
        app.add_exception_handler(kind, refusal)
    app.include_router(api.router)
    for router in (workbench.router, ratings.router, *_ADAPTERS):
        app.include_router(router, include_in_schema=False)
    for path, name in PAGES.items():
        app.add_route(path, _page(name), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


def _page(name: str) -> Callable[[Request], Response]:
    return lambda _: FileResponse(_STATIC / name)


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise TmendError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until a signal. There is no access log, since several protocols put segments in the URL."""
    # A short request gives up the interpreter at each query and kernel. Beside a busy thread it would
    # wait the default 5 ms to get it back each time.
    sys.setswitchinterval(0.0002)
    gc.freeze()
    config = uvicorn.Config(
        app,
        http="h11",
        lifespan="off",
        log_level="warning",
        access_log=False,
        h11_max_incomplete_event_size=HEAD_BYTES,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    server = uvicorn.Server(config)
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    # uvicorn raises the signal again once it has stopped. By default that would end the process before
    # the caller has closed the memories.
    for name in "SIGINT", "SIGTERM", "SIGHUP":
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    server.run([listener])


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A request that was cut off when the server stopped needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
