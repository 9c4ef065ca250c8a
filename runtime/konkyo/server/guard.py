"""What holds for every request: a limit on its size, and that none of it is cached, logged or quoted."""

import logging
import traceback
from typing import Any

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from konkyo.errors import Cancelled, InputError
from konkyo.server.limits import MAX_BODY_BYTES

_TOO_LARGE = f"the request is too large: the limit is {MAX_BODY_BYTES:,} bytes"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """ASGI middleware. A body is counted as it arrives, since a chunked one declares no length."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        size, started = 0, False

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def marking(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, headers = True, MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            if int(Headers(scope=scope).get("content-length", 0)) > MAX_BODY_BYTES:
                return await _problem(413, _TOO_LARGE)(scope, receive, marking)
            await self._app(scope, counting, marking)
        except Exception as error:
            # An exception's message may quote a visitor's text, so only its type and place are logged.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("konkyo.server").error("A request failed with %s\n%s", type(error).__name__, frames)
            if not started:
                await _problem(500, "the server failed: see its log")(scope, receive, marking)


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer would repeat the input."""
    first = error.errors()[0]
    if first["type"] == "extra_forbidden":
        return _problem(422, "the request has an unknown field: see /openapi.json")
    if first["type"] == "json_invalid" or len(first["loc"]) < 2:
        return _problem(422, "the body must be a JSON object, sent as application/json")
    return _problem(422, f"{'.'.join(map(str, first['loc'][1:]))}: {first['msg']}")


async def _unusable(_: Request, error: Exception) -> JSONResponse:
    return _problem(422, str(error))


def _problem(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)


ERROR_HANDLERS: dict[int | type[Exception], Any] = {
    RequestValidationError: _invalid,
    InputError: _unusable,
    Cancelled: _unusable,
}
