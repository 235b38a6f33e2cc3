"""How an error is worded: as JSON for programs, in APy's form for its clients, and as a page for people."""

import html
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from pathlib import Path
from string import Template
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tmend.base.errors import TmendError
from tmend.server.limits import UNION_TAGS
from tmend.server.protocols import apy

REFUSED = (HTTPException, RequestValidationError, ValidationError, ClientDisconnect, TmendError, OSError)

_PAGE = Template(Path(__file__).with_name("refused.html").read_text(encoding="utf-8"))
_MISTAKES_SHOWN = 5
_WORDING = {
    "missing": "is missing",
    "extra_forbidden": "is not a known field",
    "string_pattern_mismatch": "is empty",
    "model_attributes_type": "must be a JSON object, sent as Content-Type: application/json",
}


def refusal(request: Request, error: Exception) -> Response:
    headers = None
    match error:
        case HTTPException():
            status, message, headers = error.status_code, error.detail, error.headers
        case RequestValidationError():  # its places begin with the part of the request, such as "body"
            status, message = 422, _mistakes(error.errors(), skip=1)
        case ValidationError():
            status, message = 422, _mistakes(error.errors(), skip=0)
        case _:  # input is checked before it is used, so this is the disk, an engine or the connection
            status, message = 503, str(error)
    if request.scope["path"].startswith(f"{apy.router.prefix}/"):
        return JSONResponse(apy.answer(None, status, message))
    if (
        request.method == "GET"
        and request.headers.get("accept", "").startswith("text/html")
        and _is_browser(request)
    ):
        return HTMLResponse(_page(request, status, message), status, headers)
    return JSONResponse({"error": message}, status, headers)


def _is_browser(request: Request) -> bool:
    """Java's HTTP client, which CAT tools use, also asks for HTML first."""
    return request.headers.get("user-agent", "").startswith("Mozilla/")


def _mistakes(errors: Sequence[Mapping[str, Any]], skip: int) -> str:
    """Each mistake with its field, as in `segments[0].text: is not a known field`."""
    said = []
    for error in errors[:_MISTAKES_SHOWN]:
        if error["type"] == "json_invalid":
            return f"the body is not valid JSON: {error['ctx']['error']}"
        steps = (step for step in error["loc"][skip:] if step not in UNION_TAGS)
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
        mistake = _WORDING.get(error["type"]) or error["msg"].removeprefix("Value error, ")
        said.append(f"{field.removeprefix('.') or 'body'}: {mistake}")
    return "; ".join(said)


def _page(request: Request, status: int, message: str) -> str:
    title, needs_token = HTTPStatus(status).phrase, status == HTTPStatus.UNAUTHORIZED
    if needs_token:
        tried = request.state.prefix or request.query_params.get("key")
        title = "That token is not right" if tried else "This server needs its token"
        message = "Ask the person who started tmend for the token, and enter it here."
    elif status == HTTPStatus.NOT_FOUND:
        message = "There is no page at this address."
    root = "./" + "../" * (request.scope["path"].count("/") - 1)
    return _PAGE.substitute(
        title=title, message=html.escape(message), root=root, form="" if needs_token else "hidden"
    )
