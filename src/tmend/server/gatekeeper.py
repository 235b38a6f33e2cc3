"""Who may ask, and how much: the checks that every request passes before any route sees it."""

import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import quote, urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tmend.server.limits import BODY_BYTES, DOCUMENT_BYTES

_TOKEN_PREFIX = re.compile(r"/t/([^/]*)(.*)", re.DOTALL)
PAGES = {"/": "workbench.html", "/rate": "rate.html", "/docs": "docs.html"}
_PUBLIC = ("/static/page.css", "/static/icon.svg")
"""What the page that asks for the token needs."""
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host).is_loopback
    return False


def admits(request: Request, key: str | None = None) -> bool:
    """Whether no token is set, or the request has it: in a header, in its URL, or as `key`."""
    token = request.app.state.token
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    offered = (key, bearer, request.state.prefix, request.query_params.get("key"))
    return not token or any(secrets.compare_digest(one.encode(), token.encode()) for one in offered if one)


@dataclass
class Gatekeeper:
    """ASGI middleware. `refuse` words an error as the protocol that was spoken does."""

    app: ASGIApp
    refuse: Callable[[Request, HTTPException], Response]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        prefixed = _TOKEN_PREFIX.fullmatch(scope["path"])
        prefix, path = prefixed.groups() if prefixed else ("", scope["path"])
        if path.lower().startswith("/mtrestservice/"):  # OPUS-CAT's clients write it in any case
            path = path.lower()
        request = Request(scope := scope | {"path": path})
        request.state.prefix = prefix
        if not path:  # the pages' links are relative, and need the slash after /t/TOKEN
            return await RedirectResponse(f"./{quote(prefix)}/")(scope, receive, send_with_headers)
        try:
            _check(request, path)
        except HTTPException as error:
            return await self.refuse(request, error)(scope, receive, send_with_headers)
        if path in PAGES and (
            key := request.query_params.get("key")
        ):  # from the form that asks for the token
            address = f"{'../../' if prefixed else './'}t/{quote(key, safe='')}{path}"
            return await RedirectResponse(address)(scope, receive, send_with_headers)
        limit = DOCUMENT_BYTES if path.startswith("/workbench/") else BODY_BYTES
        return await self.app(scope, _limited(receive, limit), send_with_headers)


def _check(request: Request, path: str) -> None:
    headers = request.headers
    host = headers.get("host", "localhost")
    # A site can point its own name at 127.0.0.1, and the browser then takes this server for that site.
    if not request.app.state.token and not is_loopback(_host_name(host)):
        raise HTTPException(403, "without a token, this server answers only to localhost")
    if site := headers.get("sec-fetch-site"):
        followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        foreign = site not in ("same-origin", "none") and not (followed_link and path in PAGES)
    else:
        foreign = headers.get("origin", f"//{host}").partition("//")[2] != host
    if foreign:
        raise HTTPException(403, "requests from other web sites are refused")
    # LibreTranslate has its key in the body, so its routes check for themselves.
    if not admits(request) and not path.startswith("/libretranslate/") and path not in _PUBLIC:
        raise HTTPException(
            401,
            "send the token as `Authorization: Bearer TOKEN`, or begin the path with /t/TOKEN/",
            {"WWW-Authenticate": "Bearer"},
        )


def _host_name(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def _limited(receive: Receive, limit: int) -> Receive:
    size = 0

    async def receive_within_limit() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise HTTPException(413, f"the body is over the limit of {limit >> 20} MiB")
        return message

    return receive_within_limit
