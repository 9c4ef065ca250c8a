"""The knowledge paper's model: entities enter a transformer as tokens do, through a learned linear layer."""

import math
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import nn

from konkyo.inference.bundle import Bundle, open_bundle
from konkyo.inference.masking import entity_row
from konkyo.knowledge.entities import FILE, Entities
from konkyo.knowledge.linking import Linker, Linking, choose, mentions

PROJECTION = ".entity_projection."


@dataclass(frozen=True)
class Knowledge:
    """A folder from `konkyo-export knowledge`, and how texts are linked to it."""

    bundle: Bundle
    linker: Linker

    @classmethod
    def open(cls, folder: Path, linking: Linking = "context") -> "Knowledge":
        bundle = open_bundle(folder, "knowledge")
        return cls(bundle, Linker(Entities(bundle.path(FILE)), linking))

    @property
    def identity(self) -> list[str]:
        return [self.bundle.files[FILE], self.linker.linking]

    def coverage(self, texts: Iterable[str]) -> dict[str, Any]:
        """How much of the graph some texts use."""
        links, unsure = [], 0
        for text in texts:
            found = mentions(self.linker.entities, text)
            unlinked = 0 if self.linker.linking == "plain" else choose(self.linker.entities, found).count(None)
            links.append(len(found) - unlinked)
            unsure += unlinked
        return {
            "texts_with_a_link": sum(map(bool, links)) / len(links),
            "links_in_a_text": sum(links) / len(links),
            "labels_left_unlinked_as_unsure": unsure,
        }

    def provenance(self, texts: Iterable[str]) -> dict[str, Any]:
        """What a card says of the graph, and of its use in the training texts."""
        about: dict[str, Any] = {"graph": self.bundle.name, "linking": self.linker.linking}
        return about | dict(self.bundle.provenance["graph"]) | self.coverage(texts)

    def write(self, draft: Path) -> dict[str, str]:
        """Copy the graph into a bundle, and give the manifest's settings for it."""
        shutil.copyfile(self.bundle.path(FILE), draft / FILE)
        return {"file": FILE, "linking": self.linker.linking}


class EntityEmbedding(nn.Module):
    """A token table that also takes entities' ids, which are negative. The entities' own vectors are not trained."""

    def __init__(self, tokens: nn.Embedding, entities: Entities) -> None:
        super().__init__()
        self.tokens, self.entities = [tokens], entities  # in a list, so that a checkpoint names the table as before
        self.weight = tokens.weight
        self.entity_projection = nn.Linear(entities.dimensions, tokens.embedding_dim)
        with torch.no_grad():  # at first, an entity looks like some token
            self.entity_projection.bias.copy_(tokens.weight.mean(dim=0))
            self.entity_projection.weight.normal_(std=float(tokens.weight.std(dim=0).mean()) / self.scale)

    @property
    def scale(self) -> float:
        """Gives a unit vector components of about 1, which the layer needs to learn at the model's own rate."""
        return math.sqrt(self.entities.dimensions)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        places = ids < 0  # `is_entity`, for a whole batch
        rows = [entity_row(number) for number in ids[places].tolist()]
        vectors = torch.from_numpy(self.entities.vectors(rows)).to(ids.device)
        states = nn.functional.embedding(ids.clamp(min=0), self.weight, self.tokens[0].padding_idx)
        return states.index_put((places,), self.entity_projection(self.scale * vectors).to(states.dtype))


def inject(model: Any, knowledge: Knowledge, checkpoint: Path | None = None) -> None:
    """Let a model take entities: through a new layer, or the one that was trained with `checkpoint`."""
    embedding = EntityEmbedding(model.get_input_embeddings(), knowledge.linker.entities)
    if checkpoint:
        with safe_open(checkpoint / "model.safetensors", "pt") as file:
            names = [name for name in file.keys() if PROJECTION in name]  # noqa: SIM118
            weights = {name.partition(PROJECTION)[2]: file.get_tensor(name) for name in names}
        embedding.entity_projection.load_state_dict(weights)
    model.set_input_embeddings(embedding)


@contextmanager
def plain(model: Any) -> Iterator[tuple[Any, Any] | None]:
    """Take the entities' layer out of a model for a while, and give its weight and bias if it has one."""
    embedding = model.get_input_embeddings()
    if not isinstance(embedding, EntityEmbedding):
        yield None
        return
    layer = embedding.entity_projection
    model.set_input_embeddings(embedding.tokens[0])
    try:
        yield embedding.scale * layer.weight.numpy(force=True), layer.bias.numpy(force=True)
    finally:
        model.set_input_embeddings(embedding)
