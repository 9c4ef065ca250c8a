"""The JSON API: a route for each operation, the catalog and a health check."""

import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, StrictInt, create_model

from konkyo.classification import methods as classifier_methods
from konkyo.classification.model import TOP as TOP_WORDS
from konkyo.classifier import Classifier
from konkyo.errors import InputError
from konkyo.explainer import Explainer
from konkyo.matching.index import TOP, Index
from konkyo.pairs.methods import DEFAULT_METHOD, METHODS
from konkyo.server.jobs import Jobs
from konkyo.server.operations import Call, Operation, Served, operations_of
from konkyo.server.settings import MAX_BODY_BYTES, MAX_LIST_CHARACTERS, MAX_LIST_TEXTS, CatalogItem, by_id

_MASK = "Spans to mask, each as [start, end] in code points. They must not overlap."
_MASK_FIELD: tuple[Any, Any] = (list[tuple[StrictInt, StrictInt]], Field([], description=_MASK, fail_fast=True))
_METHODS = tuple(name for name, method in METHODS.items() if not method.by_word)  # that would hold a worker for seconds
_PAIR_FIELDS = {
    "method": (Literal[_METHODS], DEFAULT_METHOD),
    "mask_a": _MASK_FIELD,
    "mask_b": _MASK_FIELD,
    "texts": (
        Annotated[list[str], Field(fail_fast=True)] | None,
        Field(None, description="The texts to search, if not the catalog."),
    ),
    "top": (StrictInt, TOP),
}
_CLASSIFIER_METHODS = tuple(name for name in classifier_methods.METHODS if name != "lime")
_REFUSALS = {
    413: f"The body is over {MAX_BODY_BYTES:,} bytes.",
    422: "A field is missing or wrong, or a text is empty or too long.",
    503: "Too much work is waiting. See Retry-After.",
}


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, in one line that never quotes the request.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    model: str


class Entry(BaseModel):
    id: int
    name: str


class FullEntry(Entry):
    text: str


def pair_routes(explainer: Explainer, jobs: Jobs, catalog: Sequence[CatalogItem]) -> APIRouter:
    index = explainer.index([f"{item.name}\n{item.text}" for item in catalog]) if catalog else None
    router = _model_routes(explainer, jobs, _PAIR_FIELDS, index)
    items = by_id(catalog)

    @router.get("/api/catalog")
    async def list_items() -> list[Entry]:
        """The items of the folder given with --catalog."""
        return [Entry(id=id, name=item.name) for id, item in items.items()]

    @router.get("/api/catalog/{id}", responses={404: {"model": Problem}, 422: {"model": Problem}})
    async def read_item(id: int) -> FullEntry:
        """One item, with its text."""
        if id not in items:
            raise HTTPException(404, "the catalog has no such item")
        return FullEntry(id=id, name=items[id].name, text=items[id].text)

    return router


def classifier_routes(classifier: Classifier, jobs: Jobs) -> APIRouter:
    option_fields = {
        "method": (Literal[_CLASSIFIER_METHODS], classifier_methods.DEFAULT_METHOD),
        "label": (
            Literal[tuple(classifier.labels)] | None,
            Field(None, description="The label to find evidence for, if not the likeliest."),
        ),
        "top": (StrictInt, Field(TOP_WORDS, ge=1)),
        "mask": _MASK_FIELD,
    }
    return _model_routes(classifier, jobs, option_fields)


def _model_routes(
    served: Served, jobs: Jobs, option_fields: Mapping[str, Any], index: Index | None = None
) -> APIRouter:
    router = APIRouter(generate_unique_id_function=lambda route: route.name)

    @router.get("/health")
    async def health() -> Health:
        """Answers at once, however busy the model is."""
        return Health(model=served.model.bundle.name)

    for name, operation in operations_of(served).items():
        router.add_api_route(
            f"/api/{name}",
            _endpoint(served, jobs, operation, _body_model(name, operation, option_fields), index),
            methods=["POST"],
            name=name,
            description=f"{operation.summary.capitalize()}.",
            response_model=operation.result,
            responses={status: {"model": Problem, "description": reason} for status, reason in _REFUSALS.items()},
        )
    return router


def _body_model(name: str, operation: Operation, option_fields: Mapping[str, Any]) -> type[BaseModel]:
    fields: dict[str, Any] = dict.fromkeys(operation.texts, (str, ...))
    for option in operation.options:
        fields[option] = option_fields[option]
    return create_model(f"{name.capitalize()}Request", __config__=ConfigDict(extra="forbid"), **fields)


def _endpoint(
    served: Served, jobs: Jobs, operation: Operation, body_model: Any, catalog: Index | None
) -> Callable[..., Awaitable[JSONResponse]]:
    async def endpoint(body: body_model, request: Request) -> JSONResponse:
        fields = dict(body)
        texts = {name: fields[key] for key, name in operation.texts.items()}
        texts |= _listed(fields.get("texts") or [])

        def work(cancel: threading.Event) -> JSONResponse:
            result = operation.run(served, Call(fields, cancel=cancel, catalog=catalog))
            return JSONResponse(result.to_dict())  # off the event loop, since a comparison can be large

        return await jobs.run(request, texts, work, operation.effort(fields))

    return endpoint


def _listed(texts: list[str]) -> dict[str, str]:
    """The texts of a list, by their names in an error."""
    if len(texts) > MAX_LIST_TEXTS or sum(map(len, texts)) > MAX_LIST_CHARACTERS:
        raise InputError(f"a list may have {MAX_LIST_TEXTS:,} texts and {MAX_LIST_CHARACTERS:,} characters at most")
    return {f"text {place}": text for place, text in enumerate(texts)}
