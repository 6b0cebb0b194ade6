"""The real embedding model, for the tests that ask for it. Run as a script, this fetches it."""

import os
from pathlib import Path

from skillhub.connectors.weights import fetch
from tests.support.processes import unavailable

FOLDER = Path(__file__).resolve().parents[2] / ".cache" / "embedding-model"
REPOSITORY, FILES = "Xenova/all-MiniLM-L6-v2", ("tokenizer.json", "onnx/model_quantized.onnx")


def folder():
    if not (FOLDER / FILES[-1]).exists():
        unavailable("`make embedding-model` fetches the model for this test")
    return str(FOLDER)


def serve(service):
    """Makes `service` a hub that has it."""
    service.replies[f"/{REPOSITORY}/resolve/main/1_Pooling/config.json"] = {"status": 404}
    for name in FILES:
        service.replies[f"/{REPOSITORY}/resolve/main/{name}"] = {"body": Path(folder(), name).read_bytes()}


if __name__ == "__main__":
    for name in FILES:
        if not (FOLDER / name).exists():
            list(fetch(os.environ.get("HF_ENDPOINT", "https://huggingface.co"), f"{REPOSITORY}/{name}", FOLDER / name))
