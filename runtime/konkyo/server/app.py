"""Puts the server together, and runs it."""

from collections.abc import Sequence

import uvicorn
from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from konkyo.explainer import Explainer
from konkyo.server.address import LOOPBACK
from konkyo.server.api import api_routes
from konkyo.server.catalog import Item
from konkyo.server.guard import ERROR_HANDLERS, Guard
from konkyo.server.jobs import Jobs
from konkyo.server.limits import IDLE_SECONDS, MAX_CONNECTIONS
from konkyo.server.page import page_routes


def create_app(
    explainer: Explainer,
    catalog: Sequence[Item] = (),
    hosts: Sequence[str] = LOOPBACK,
    idle_seconds: float = IDLE_SECONDS,
) -> FastAPI:
    """The ASGI application. It answers only requests whose Host header is among `hosts`."""
    app = FastAPI(
        title="konkyo",
        summary="Says whether two Japanese texts mean the same, and which phrases decide it.",
        version="1",  # of the API
        docs_url=None,  # both documentation pages load from a CDN
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        middleware=[Middleware(Guard), Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)],
        exception_handlers=ERROR_HANDLERS,
    )
    jobs = Jobs(explainer)
    app.include_router(api_routes(explainer, jobs, catalog))
    app.include_router(page_routes(explainer, jobs, catalog, idle_seconds))
    return app


def create_server(app: FastAPI) -> uvicorn.Server:
    """A server without an access log: even an address or a path can hold what a visitor wrote."""
    config = uvicorn.Config(
        app,
        ws="none",
        access_log=False,
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)
