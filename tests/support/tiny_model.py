"""Run as a script, this fetches SmolLM2-135M-Instruct and converts it to GGUF with the `ollama` on PATH."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from skillhub.connectors.weights import fetch
from tests.support.processes import accepts, eventually, free_port

WEIGHTS = Path(__file__).resolve().parents[2] / ".cache" / "tiny.gguf"
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "model.safetensors")


def build(work):
    for name in FILES:
        for _ in fetch(
            os.environ.get("HF_ENDPOINT", "https://huggingface.co"), f"{REPOSITORY}/{name}", work / "in" / name
        ):
            pass
    (work / "Modelfile").write_text("FROM ./in\n")
    port = free_port()
    environment = os.environ | {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "HOME": str(work)}
    options = {"env": environment | {"OLLAMA_MODELS": str(work / "out")}, "cwd": work, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["ollama", "serve"], stdout=subprocess.DEVNULL, **options) as server:
        try:
            eventually(lambda: accepts(port))
            subprocess.run(["ollama", "create", "tiny"], check=True, **options)
        finally:
            server.terminate()
    WEIGHTS.parent.mkdir(exist_ok=True)
    shutil.move(max((work / "out" / "blobs").iterdir(), key=lambda blob: blob.stat().st_size), WEIGHTS)


if __name__ == "__main__" and not WEIGHTS.exists():
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
