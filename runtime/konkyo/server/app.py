"""Puts the HTTP server together, with the guard and the error answers that every route shares."""

import logging
import traceback
from collections.abc import Sequence

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from konkyo.classifier import Classifier
from konkyo.errors import Cancelled, DeviceError, InputError
from konkyo.server.api import classifier_routes, pair_routes
from konkyo.server.classifier_page import classifier_page_routes
from konkyo.server.connections import TimedConnection
from konkyo.server.jobs import Jobs
from konkyo.server.operations import Served
from konkyo.server.page import page_routes
from konkyo.server.settings import (
    IDLE_SECONDS,
    LOOPBACK,
    MAX_BODY_BYTES,
    MAX_CONNECTIONS,
    MAX_FILE_BYTES,
    UPLOAD_PATH,
    CatalogItem,
)

_SUMMARIES = {
    "pair": "Says how two Japanese texts relate, and which phrases decide it.",
    "classifier": "Gives a Japanese text its label, and the words that decide it.",
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    served: Served,
    catalog: Sequence[CatalogItem] = (),
    hosts: Sequence[str] = LOOPBACK,
    idle_seconds: float = IDLE_SECONDS,
    *,
    uploads: bool = True,
    saving: bool = True,
) -> FastAPI:
    """The ASGI application. It answers only requests whose Host header is among `hosts`.

    The catalog, uploads and saving are for a pair model's page.
    """
    app = FastAPI(
        title="konkyo",
        summary=_SUMMARIES[served.model.bundle.task],
        version="1",  # of the API
        docs_url=None,  # both documentation pages load from a CDN
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        middleware=[Middleware(Guard), Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)],
        exception_handlers={
            RequestValidationError: _invalid,
            InputError: _unusable,
            Cancelled: _unusable,
            DeviceError: _device_failed,
        },
    )
    if isinstance(served, Classifier):
        jobs = Jobs()
        app.include_router(classifier_routes(served, jobs))
        app.include_router(classifier_page_routes(served, jobs, idle_seconds))
    else:
        jobs = Jobs(served.forget)
        app.include_router(pair_routes(served, jobs, catalog))
        app.include_router(page_routes(served, jobs, catalog, idle_seconds, uploads, saving))
    return app


def create_server(app: FastAPI) -> uvicorn.Server:
    """A server without an access log: even an address or a path can hold what a visitor wrote."""
    config = uvicorn.Config(
        app,
        http=TimedConnection,
        ws="none",
        access_log=False,
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


class Guard:
    """ASGI middleware. A body is counted as it arrives, since a chunked one declares no length."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        size, started = 0, False
        limit = MAX_FILE_BYTES if scope["path"] == UPLOAD_PATH else MAX_BODY_BYTES
        too_large = f"the request is too large: the limit is {limit:,} bytes"

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > limit:
                raise HTTPException(413, too_large)
            return message

        async def marking(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            if int(Headers(scope=scope).get("content-length", 0)) > limit:
                return await _problem(413, too_large)(scope, receive, marking)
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


async def _device_failed(_: Request, error: DeviceError) -> JSONResponse:
    """The device sees only numbers, so its message holds no visitor's text."""
    logging.getLogger("konkyo.server").error("%s", error)
    return _problem(500, "the GPU failed: see the server's log")


def _problem(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)
