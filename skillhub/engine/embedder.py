"""Turns text into vectors with a sentence-embedding model in ONNX form. Heavy: import it on first use."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from skillhub.engine.cards import MAX_CUES, Card
from skillhub.engine.terms import in_words, seems_english

Vector = NDArray[np.float32]
MAX_TOKENS, MAX_CHARACTERS = 128, 1000
DESCRIPTION_WEIGHT = 2  # In examples.
DAMPING, BREADTH, USUAL_AGREEMENT = 0.5, 0.5, 0.35
TOKENS_SHARE = 0.6
# What a model does with no skill, and what it cannot. A message of the first kind needs a closer match.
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
ERRANDS = (
    "Can you find one for me?",
    "I need help getting this done.",
    "Please look up the latest information on this.",
    "Show me what is available near me today.",
    "Create one for me and send it.",
    "Check the current status of my account.",
    "I want to convert this file.",
    "Could you recommend some options?",
    "Add this to my list.",
    "Get me the details from that website.",
    "Book it for tomorrow.",
    "Is there a tool that can do this?",
)
_ONE_SENTENCE = ("The children are playing football in the garden.", "孩子们正在花园里踢足球。")


class Reading(NamedTuple):
    vector: Vector
    tokens: Vector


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
        self._vector, self.read = lru_cache(512)(lambda text: self._read(text).vector), lru_cache(8)(self._read)
        ordinary, errands = (np.array([self._vector(text) for text in texts]) for texts in (ORDINARY, ERRANDS))
        self._ordinary, self._errand = ordinary.mean(axis=0), errands.mean(axis=0)
        # Models differ in how alike they find unrelated texts: MiniLM gives about 0.1.
        self._unrelated = float(np.median(np.einsum("ad,bd->ab", ordinary, ordinary)))
        self.multilingual = bool(self.on_one_scale(np.dot(*map(self._vector, _ONE_SENTENCE))) > 0.5)

    def on_one_scale(self, cosines: Vector, lengths: Vector | float = 1) -> Vector:
        """0 for unrelated texts and 1 for the same, whatever the model. `lengths` are those of skills' vectors."""
        return np.asarray((cosines - self._unrelated * lengths) / (1 - self._unrelated), np.float32)

    def ordinariness(self, reading: Reading) -> float:
        """Above 0 for talk, and below for an errand."""
        talk, errand = (self.on_one_scale(np.dot(reading.vector, each)) for each in (self._ordinary, self._errand))
        return float(1.5 * talk - errand)

    def likeness(self, reading: Reading, skills: Vector) -> Vector:
        """Of the whole message, and of its three tokens that are most like each skill: a long one has much padding."""
        whole = np.einsum("sd,d->s", skills, reading.vector)
        tokens = np.sort(np.einsum("sd,td->st", skills, reading.tokens))[:, -3:].mean(axis=1)
        return self.on_one_scale((1 - TOKENS_SHARE) * whole + TOKENS_SHARE * tokens, np.linalg.norm(skills, axis=1))

    def similarity(self, one: str, other: str) -> float:
        """0 if the model cannot read both."""
        if not (self.reads(one) and self.reads(other)):
            return 0
        return float(self.on_one_scale(np.dot(self._vector(one), self._vector(other))))

    def reads(self, text: str) -> bool:
        """To an English model, any two texts in another language look alike."""
        return bool(text.strip()) and (self.multilingual or seems_english(text[:MAX_CHARACTERS]))

    def of_card(self, card: Card) -> Vector | None:
        """The mean of its description and its examples. None if the model can read none of them."""
        cues = [self._vector(cue) for cue in card.cues[-MAX_CUES:] if self.reads(cue)]
        about = []
        if self.reads(card.description):
            pieces = _pieces(f"{in_words(card.name)}: {card.description}")
            named = np.mean([self._vector(piece) for piece in pieces], axis=0)
            # With nothing else to go on, a brand's name must not outweigh what the skill does.
            about = [_unit(named if cues else named + 0.3 * self._vector(card.description))]
        if not (vectors := [*about, *cues]):
            return None
        # Examples bring the mean nearer to every message. Undamped, it would take them from skills that have none.
        length = 1 / (1 + DAMPING * len(cues) / (len(cues) + DESCRIPTION_WEIGHT))
        if (count := len(vectors)) > 2:  # The more its examples differ, the further its messages lie from their mean.
            agreement = (np.linalg.norm(np.sum(vectors, axis=0)) ** 2 - count) / (count * count - count)
            length *= 1 + BREADTH * (USUAL_AGREEMENT - float(self.on_one_scale(agreement)))
        return _unit(np.sum([*about * DESCRIPTION_WEIGHT, *cues], axis=0)) * np.float32(length)

    def _read(self, text: str) -> Reading:
        """One text at a time: an int8 model scales by the batch, so a vector would depend on its neighbours."""
        text = self._prefix + text[:MAX_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = np.atleast_2d(self._session.run(None, {name: feed[name] for name in self._inputs})[0][0])
        tokens = tokens[:1] if self._first_token else tokens
        return Reading(_unit(tokens.mean(axis=0)), _unit(tokens[1:-1] if len(tokens) > 2 else tokens))


def _pieces(text: str) -> list[str]:
    """A long description often ends with when to use the skill, which the model's window would cut off."""
    return [text] if len(text) <= 600 else [text[:500], text[-500:]]


def _unit(vector: Vector) -> Vector:
    return np.asarray(vector / np.maximum(np.linalg.norm(vector, axis=-1, keepdims=True), 1e-9), np.float32)


def _pools_first_token(folder: Path, name: str) -> bool:
    """Sentence Transformers records this. Its ONNX conversions leave the file out, so their names must tell."""
    if (config := folder / "1_Pooling" / "config.json").exists():
        return bool(json.loads(config.read_text()).get("pooling_mode_cls_token"))
    return bool(re.search("bge-|arctic-embed|mxbai-embed", name.lower()))
