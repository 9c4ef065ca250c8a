"""A classifier's page: a box for a text, and under it the report of its label."""

import threading
from typing import get_args

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict

from konkyo.classification.model import TOP
from konkyo.classifier import Classifier
from konkyo.render import html
from konkyo.render.wording import Language, wording
from konkyo.server.jobs import Jobs
from konkyo.server.operations import CLASSIFIER_OPERATIONS
from konkyo.server.settings import MAX_CHARACTERS


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str


def classifier_page_routes(classifier: Classifier, jobs: Jobs, idle_seconds: float) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    style = html.stylesheet(TOP) + html.render("classifier_page.css", "ja")
    script = html.render("classifier_page.js", "ja")
    languages = {language: wording(language) for language in get_args(Language)}
    settings = {"languages": languages, "idleSeconds": idle_seconds, "characters": MAX_CHARACTERS}
    document = html.render("classifier_page.html", "ja", style=style, script=script, settings=settings)
    headers = {"Content-Security-Policy": f"{html.policy(style, script)}; frame-ancestors 'none'"}

    @router.get("/")
    async def page() -> HTMLResponse:
        return HTMLResponse(document, headers=headers)

    @router.post("/page/result")
    async def result(question: Question, request: Request) -> dict[str, str]:
        """The report in each language, so that the page changes language in place."""

        def work(cancel: threading.Event) -> dict[str, str]:
            found = classifier.explain(question.text, cancel=cancel)
            return {language: html.fragment("classification.html", language, result=found) for language in languages}

        effort = CLASSIFIER_OPERATIONS["classify"].effort({})
        return await jobs.run(request, {"the text": question.text}, work, effort)

    return router
