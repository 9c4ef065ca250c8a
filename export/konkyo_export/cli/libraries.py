"""The slow imports, which a command puts off until its input has been checked."""

import logging
import os

from konkyo.errors import require

EXPORT_MODULES = (
    "torch",
    "transformers",
    "accelerate",
    "datasets",
    "sentence_transformers",
    "onnx",
    "optimum.exporters.onnx",
)


def load_libraries() -> None:
    """Import the export extra, with its telemetry off and its notes to developers hidden."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or transformers asks the hub to convert old checkpoints
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # spinning threads train far slower on a busy machine
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    for module in EXPORT_MODULES:
        require(module, "export")
    logging.basicConfig(level=logging.ERROR)
