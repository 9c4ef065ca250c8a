"""The JSON API."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse

from konkyo.documents.comparison import Comparison
from konkyo.explainer import Explainer
from konkyo.explanation import Explanation, verdict
from konkyo.server.catalog import Item
from konkyo.server.jobs import Jobs
from konkyo.server.limits import MAX_BODY_BYTES
from konkyo.server.schemas import Entry, Explain, FullEntry, Health, Problem, Score, Texts, Verdict

_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"model": Problem, "description": f"The body is over {MAX_BODY_BYTES:,} bytes."},
    422: {"model": Problem, "description": "A field is missing or wrong, or a text is empty or too long."},
    503: {"model": Problem, "description": "Too much work is waiting. See Retry-After."},
}


def api_routes(explainer: Explainer, jobs: Jobs, catalog: Sequence[Item]) -> APIRouter:
    router = APIRouter(generate_unique_id_function=lambda route: route.name)

    @router.get("/health")
    async def health() -> Health:
        """Answers at once, however busy the model is."""
        return Health(model=explainer.bundle.name)

    @router.post("/api/explain", response_model=Explanation, responses=_REFUSALS)
    async def explain(body: Explain, request: Request) -> JSONResponse:
        """Whether two sentences mean the same, and which phrases decide it."""
        found = await jobs.run(
            request, body, lambda cancel: explainer.explain(body.a, body.b, body.method, cancel=cancel)
        )
        return JSONResponse(found.to_dict())

    @router.post("/api/score", responses=_REFUSALS)
    async def score(body: Score, request: Request) -> Verdict:
        """The verdict alone, with any spans masked."""
        chance = await jobs.run(
            request, body, lambda _: explainer.score_masked(body.a, body.b, body.mask_a, body.mask_b)
        )
        label, uncertain = verdict(chance, explainer.threshold)
        return Verdict(probability=chance, label=label, uncertain=uncertain)

    @router.post("/api/compare", response_model=Comparison, responses=_REFUSALS)
    async def compare(body: Texts, request: Request) -> JSONResponse:
        """What two documents share, and where they differ."""
        return await jobs.run(
            request, body, lambda cancel: JSONResponse(explainer.compare(body.a, body.b, cancel=cancel).to_dict())
        )

    @router.get("/api/catalog")
    async def list_items() -> list[Entry]:
        """The items of the folder given with --catalog."""
        return [Entry(id=number, name=item.name) for number, item in enumerate(catalog)]

    @router.get("/api/catalog/{id}", responses={404: {"model": Problem}, 422: {"model": Problem}})
    async def read_item(id: int) -> FullEntry:
        """One item, with its text."""
        if not 0 <= id < len(catalog):
            raise HTTPException(404, "the catalog has no such item")
        return FullEntry(id=id, name=catalog[id].name, text=catalog[id].text)

    return router
