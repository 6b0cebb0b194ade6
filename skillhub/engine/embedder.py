"""Turns text into vectors with a sentence-embedding model in ONNX form. Heavy: import it on first use."""

import json
import re
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from skillhub.engine.cards import Card
from skillhub.engine.terms import in_words, seems_english

Vector = NDArray[np.float32]
MAX_TOKENS, MAX_CHARACTERS, MAX_CUES = 128, 1000, 40
DESCRIPTION_WEIGHT = 2  # In examples.
DAMPING = 0.5
# What a model does with no skill. A message that is like one of these needs a closer match before a skill applies.
ORDINARY = (
    "Hello, how are you?",
    "Thanks, that was useful.",
    "Who are you and what can you do?",
    "Why does that happen? Explain how it works.",
    "What is the difference between these two ideas?",
    "What does this word mean?",
    "Who was he, and when did that happen in history?",
    "What is the capital of that country?",
    "What do you think? Give me your opinion.",
    "How should a person behave in that situation?",
    "I feel sad and need some advice about my life.",
    "Where would you usually find such a thing?",
    "Write a short story or a poem.",
    "Tell me a joke.",
    "Rewrite the following sentence so that it reads better.",
    "Write a function that solves this problem.",
)
_ONE_SENTENCE = ("The children are playing football in the garden.", "孩子们正在花园里踢足球。")


class Embedder:
    def __init__(self, weights: Path, folder: Path, name: str) -> None:
        """`folder` holds `tokenizer.json`. `name` says which family the model is of."""
        options = onnxruntime.SessionOptions()
        # With one thread there is no pool to spin. The arena would keep the memory of the longest text for good.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena, options.log_severity_level = False, 3
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = {each.name for each in self._session.get_inputs()}
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._first_token = _pools_first_token(folder, name)
        # E5 was trained with prefixes, and its authors give this one for comparing like with like.
        self._prefix = "query: " if re.search(r"(?<![a-z0-9])e5(?![a-z0-9])", name.lower()) else ""
        self.vector = lru_cache(maxsize=512)(self._vector)
        self._ordinary = np.array([self._vector(text) for text in ORDINARY])
        among = np.einsum("ad,bd->ab", self._ordinary, self._ordinary)
        # Models differ in how alike they find unrelated texts: MiniLM gives about 0.1, and E5 over 0.7.
        self._unrelated = float(np.median(among))
        self.multilingual = bool(self.on_one_scale(np.dot(*map(self._vector, _ONE_SENTENCE))) > 0.5)

    def on_one_scale(self, cosines: Vector) -> Vector:
        """0 for unrelated texts and 1 for the same, whatever the model."""
        return (cosines - self._unrelated) / (1 - self._unrelated)

    def ordinariness(self, vector: Vector) -> float:
        return float(self.on_one_scale(np.einsum("ad,d->a", self._ordinary, vector)).max())

    def reads(self, text: str) -> bool:
        """To an English model, any two texts in another language look alike."""
        return bool(text.strip()) and (self.multilingual or seems_english(text[:MAX_CHARACTERS]))

    def of_card(self, card: Card) -> Vector | None:
        """The mean of its description and its examples. None if the model can read none of them."""
        about = f"{in_words(card.name)}: {card.description}"
        parts = _pieces(about) if self.reads(card.description) else []
        cues = [cue for cue in card.cues if self.reads(cue)][-MAX_CUES:]
        vectors = [self.vector(cue) for cue in cues]
        if parts:
            vectors += [_unit(np.sum([self.vector(part) for part in parts], axis=0))] * DESCRIPTION_WEIGHT
        if not vectors:
            return None
        # Examples bring the mean nearer to every message. Undamped, it would take them from skills that have none.
        return _unit(np.sum(vectors, axis=0)) / np.float32(1 + DAMPING * len(cues) / (len(cues) + DESCRIPTION_WEIGHT))

    def _vector(self, text: str) -> Vector:
        """One text at a time: an int8 model scales by the batch, so a vector would depend on its neighbours."""
        text = self._prefix + text[:MAX_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return _unit(tokens if tokens.ndim == 1 else tokens[0] if self._first_token else tokens.mean(axis=0))


def _pieces(text: str) -> list[str]:
    """A long description often ends with when to use the skill, which the model's window would cut off."""
    return [text] if len(text) <= 600 else [text[:500], text[-500:]]


def _unit(vector: Vector) -> Vector:
    return (vector / max(float(np.linalg.norm(vector)), 1e-9)).astype(np.float32)


def _pools_first_token(folder: Path, name: str) -> bool:
    """Sentence Transformers records this. Its ONNX conversions leave the file out, so their names must tell."""
    if (config := folder / "1_Pooling" / "config.json").exists():
        return bool(json.loads(config.read_text()).get("pooling_mode_cls_token"))
    return bool(re.search("bge-|arctic-embed|mxbai-embed", name.lower()))
