"""Real servers on free loopback ports, a model that can be worked out by hand, and Chromium."""

import contextlib
import copy
import shutil
import threading

import httpx
import numpy as np
import pytest

from konkyo.server.app import create_app, create_server
from konkyo.server.connections import listen

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 10_000  # milliseconds


class Colours:
    """The log-odds are 2, less 2 for each 赤 or 青 that can be seen. A phrase pairs with the one in its place."""

    chance_cosine = 0.0

    def check(self, pair):
        pass

    def forget(self):
        pass

    def embed(self, sentences):
        return [np.eye(len(sentence.phrases), 300, dtype=np.float32) for sentence in sentences]

    def score(self, questions):
        return [np.array([self._one(pair, mask) for mask in masks], np.float32) for pair, masks in questions]

    def _one(self, pair, mask):
        sides = zip((pair.a.text, pair.b.text), mask, strict=True)
        seen = [c for text, ranges in sides for at, c in enumerate(text) if not any(i <= at < j for i, j in ranges)]
        return 2 - 2 * sum(c in "赤青" for c in seen)


@pytest.fixture
def toy(shipped):
    explainer = copy.copy(shipped)
    explainer.model = copy.copy(shipped.model)
    explainer.model.scorer = Colours()
    return explainer


@pytest.fixture
def serve():
    """Starts a server, and gives a client of it."""
    with contextlib.ExitStack() as stack:

        def start(explainer, **options):
            listener = stack.enter_context(listen("127.0.0.1", 0))
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            server = create_server(create_app(explainer, **options))
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))

        yield start


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    api.expect.set_options(timeout=PATIENCE)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Opens an address in a touch screen. The test fails if the page asks for anything elsewhere, or has an error."""
    context = browser.new_context(has_touch=True)
    context.set_default_timeout(PATIENCE)
    addresses, requests, errors = [], [], []
    context.on("request", lambda request: requests.append(request.url))

    def open_page(address, size=(1280, 720)):
        addresses.append(str(address))
        page = context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.clock.install()
        page.goto(str(address))
        return page

    yield open_page
    context.close()
    assert requests
    assert [url for url in requests if not url.removeprefix("blob:").startswith(tuple(addresses))] == []
    assert errors == []
