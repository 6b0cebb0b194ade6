"""llama.cpp's server as a child process. It reads its key from standard input, and ends when that closes."""

import os
import sys
from pathlib import Path

# llama.cpp lowers this to what the model was trained for.
WINDOW = 16_384


def serve(weights: Path) -> None:
    try:
        import xllamacpp
    except ImportError as error:
        print(f"Cannot start: {error}. On Debian and Ubuntu it needs the package libgomp1.", flush=True)
        return
    params = xllamacpp.CommonParams()
    params.model.path = str(weights)
    params.hostnames, params.port = ["127.0.0.1"], 0
    # The server's CORS is open to every origin: without a key, any web page could use it.
    params.api_keys = [sys.stdin.readline().strip()]
    params.n_ctx, params.cache_ram_mib = WINDOW, 1024
    params.ui, params.verbosity = False, 1
    if (template := weights.with_suffix(".jinja")).exists():
        params.chat_template = template.read_text()
    server = xllamacpp.Server(params)
    print(f"\n{server.listening_address}", flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
