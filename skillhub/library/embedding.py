"""This process's embedding model. It is fetched and loaded when a message first needs it, never at start-up."""

import hashlib
import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from django.conf import settings
from django.utils.translation import gettext

from skillhub.connectors import weights
from skillhub.core import datafolder
from skillhub.core.queue import stopping

if TYPE_CHECKING:
    from skillhub.engine.embedder import Embedder

log = logging.getLogger(__name__)
RECIPE = 1  # Raise it when `Embedder.of_card` changes, so that stored vectors are made afresh.
RETRY_SECONDS = 600
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_POOLING, _TOKENIZER = "1_Pooling/config.json", "tokenizer.json"


@dataclass(frozen=True)
class Status:
    state: Literal["off", "ready", "absent", "downloading", "failed"]
    received: int = 0
    size: int = 0  # 0 while it is unknown, as it is when another process is downloading.
    error: str = ""


class Model:
    def __init__(self, name: str, hub: str, store: Path) -> None:
        """`name` is a folder, `owner/repository`, that with the path of an ONNX file, or empty for none."""
        self.name, self._hub, self._repository = name, hub, ""
        if name.startswith("/") or not name:
            self._folder = Path(name)
            self._file = next((each for each in _WEIGHTS if (self._folder / each).exists()), _WEIGHTS[-1])
        else:
            owner, repository, *file = name.split("/", 2)
            self._repository, self._file = f"{owner}/{repository}", file[0] if file else _WEIGHTS[0]
            self._folder = store / "embeddings" / owner / repository
        self._weights = self._folder / self._file
        self._embedder: Embedder | None = None
        self._download: threading.Thread | None = None
        self._size, self._error, self._retry_at = 0, "", 0.0
        self._lock = threading.RLock()

    @property
    def key(self) -> str:
        """Vectors of different models cannot be compared, and a folder's files can be replaced."""
        return hashlib.sha256(f"{RECIPE} {self.name} {self._weights.stat().st_size}".encode()).hexdigest()[:16]

    def status(self) -> Status:
        if not self.name:
            return Status("off")
        if self._error:
            return Status("failed", error=self._error)
        if self._weights.exists():
            return Status("ready")
        if not self._repository:
            return Status("failed", error=gettext("There is no ONNX file in %(folder)s.") % {"folder": self._folder})
        if not self._download:
            return Status("absent")
        with suppress(FileNotFoundError):
            return Status("downloading", self._weights.with_suffix(".part").stat().st_size, self._size)
        return Status("downloading")

    def embedder(self) -> "Embedder | None":
        """None while there is none to use. It never waits for the network."""
        if self._embedder or not self.name:
            return self._embedder
        with self._lock:
            self.fetch()
            if not self._embedder and not self._error and self._weights.exists():
                self._load()
        return self._embedder

    def fetch(self) -> None:
        """Starts the download, if one is needed. An instance with no internet tries again only now and then."""
        with self._lock:
            if self.is_downloading or time.monotonic() < self._retry_at:
                return
            self._error = ""
            if self._repository and not self._weights.exists():
                self._download = threading.Thread(target=self._fetch, name="embedding-model", daemon=True)
                self._download.start()

    @property
    def is_downloading(self) -> bool:
        return bool(self._download and self._download.is_alive())

    def wait(self, seconds: float) -> bool:
        """True if the download is still going on after so long."""
        if self._download:
            self._download.join(seconds)
        return self.is_downloading

    def _fetch(self) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with datafolder.locked(self._folder, "download"):  # Processes that share the folder fetch it once.
                if not self._weights.exists():
                    self._fetch_files()
        except (weights.DownloadFailed, OSError) as error:
            self._fail(str(error))

    def _fetch_files(self) -> None:
        """The weights come last, so that they stand for the whole."""
        for file in (_TOKENIZER, _POOLING, self._file):
            try:
                for _, size in weights.fetch(self._hub, f"{self._repository}/{file}", self._folder / file):
                    self._size = size if file == self._file else 0
                    if stopping.is_set():
                        return
            except weights.DownloadFailed:
                if file != _POOLING:  # Many repositories have none.
                    raise

    def _load(self) -> None:
        from skillhub.engine.embedder import Embedder

        try:
            self._embedder = Embedder(self._weights, self._folder, self.name)
        except Exception as error:  # Neither library has a base class for its errors.
            self._fail(
                gettext("%(folder)s holds no model that can be used: %(error)s")
                % {"folder": self._folder, "error": error}
            )
            log.warning("%s", self._error)

    def _fail(self, error: str) -> None:
        self._error, self._retry_at = error, time.monotonic() + RETRY_SECONDS


_model = cache(Model)


def model() -> Model:
    return _model(settings.EMBEDDING_MODEL, settings.MODEL_HUB, settings.MODELS_DIR)
