"""The bodies of the API's requests and answers. Results are described by their own dataclasses."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from konkyo.explanation import Label
from konkyo.render.report import Language

_MASK = "Spans to mask, each as [start, end] in code points. They must not overlap."


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    a: str
    b: str


class Explain(Texts):
    method: Literal["pairs", "paper", "shapley"] = "pairs"  # lime would hold a worker for seconds


class Score(Texts):
    mask_a: list[tuple[StrictInt, StrictInt]] = Field([], description=_MASK, fail_fast=True)
    mask_b: list[tuple[StrictInt, StrictInt]] = Field([], description=_MASK, fail_fast=True)


class Show(Texts):
    language: Language = "ja"


class Verdict(BaseModel):
    probability: float = Field(description="Of similar.")
    label: Label
    uncertain: bool


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    model: str


class Entry(BaseModel):
    id: int
    name: str


class FullEntry(Entry):
    text: str


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, in one line that never quotes the request.")
