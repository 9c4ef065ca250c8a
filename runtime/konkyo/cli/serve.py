"""The `serve` command."""

import argparse
import sys
from pathlib import Path

from konkyo.cli import options
from konkyo.errors import InputError, require
from konkyo.server.operations import Served
from konkyo.server.settings import IDLE_SECONDS

_DAY = 86_400


def register(commands: options.Commands) -> None:
    parser = commands.add_parser("serve", help="serve a touch page and a JSON API, or JSON Lines on standard input")
    parser.add_argument("--stdio", action="store_true", help="speak JSON Lines on standard input and output, not HTTP")
    parser.add_argument("--catalog", type=Path, metavar="DIR", help="a folder of documents to pick from and search")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s; 0 takes a free one")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="another name that clients may use"
    )
    parser.add_argument(
        "--idle",
        type=int,
        default=IDLE_SECONDS,
        metavar="SECONDS",
        help="clear the page after this long without use (default: %(default)s)",
    )
    parser.add_argument("--no-upload", action="store_true", help="let visitors give the page no file")
    parser.add_argument("--no-save", action="store_true", help="let visitors save no report from the page")
    options.add_explainer_options(parser)
    parser.set_defaults(run=lambda args: _run(parser, args))


def _run(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    task = options.settle_task(args, pair=["catalog"])
    if args.stdio:
        _serve_stdio(parser, args, task)
    else:
        _serve_http(args, task)


def _ready_model(args: argparse.Namespace, task: str) -> Served:
    """The first call loads the dictionary, so that a broken one stops the start and not each request."""
    served: Served
    if task == "classifier":
        served = options.classifier_from(args)
        served.explain("準備")
    else:
        served = options.explainer_from(args)
        served.split("準備")
    sys.setswitchinterval(0.0002)  # beside a long job, a short one would wait 5 ms after each native call
    return served


def _serve_stdio(parser: argparse.ArgumentParser, args: argparse.Namespace, task: str) -> None:
    for name in ("catalog", "host", "port", "allow_host", "idle", "no_upload", "no_save"):
        if getattr(args, name) != parser.get_default(name):
            parser.error(f"--{name.replace('_', '-')} is for the HTTP server, and does not go with --stdio")
    from konkyo.server.stdio import serve_stdio

    serve_stdio(_ready_model(args, task))


def _serve_http(args: argparse.Namespace, task: str) -> None:
    from konkyo.server.settings import allowed_hosts, read_catalog

    if not 1 <= args.idle <= _DAY:
        raise InputError(f"--idle must be from 1 to {_DAY:,} seconds, not {args.idle}")
    hosts = allowed_hosts(args.host, args.allow_host)
    catalog = read_catalog(args.catalog) if args.catalog else []
    for module in ("fastapi", "uvicorn"):
        require(module, "serve")
    from konkyo.server.app import create_app, create_server
    from konkyo.server.connections import listen

    with listen(args.host, args.port) as listener:
        served = _ready_model(args, task)
        app = create_app(served, catalog, hosts, args.idle, uploads=not args.no_upload, saving=not args.no_save)
        print(f"Serving on http://{hosts[0]}:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
        create_server(app).run([listener])
