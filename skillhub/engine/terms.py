"""The words of a text that say what it is about."""

import unicodedata

import regex
import Stemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUN = regex.compile(rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+)")
_ASCII_MARKS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
# Grammar, politeness, when and how many, and the words with which nearly every skill describes itself.
_FILLER = frozenset(
    """
    a about after again ahead all also am an and any anything are as ask asked asks at be because been before being
    best both but by can could d did do does doing don done down each else etc even ever for from get give go going good
    got had has have he hello help helps her here hi him his how i if in including into is it its just know let like ll
    m make many may me might more most much must my need needs new no not now of off ok okay on once one only or other
    our out over own please provide provides re really s same say she should skill skills so some someone something
    such sure t take tell than thank thanks that the their them then there these they thing things this those through
    to too tool tools try up us use used user users uses using ve very want wants was way we well were what when
    whenever where whether which while who why will with without would yes you your
    look looks today tomorrow tonight yesterday next last day week month year two three four five 今天 明天
    一下 一个 什么 可以 帮我 帮忙 我们 我的 怎么 这个 那个 用户 使用 请问 ます です して ださ くだ さい する
    """.split()  # noqa: SIM905
)


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def split(text: str) -> tuple[set[str], set[str]]:
    """The different words of a text, and its runs in scripts that are written without spaces."""
    # Most pieces repeat, and most are plain words: only the rest need the slow pattern.
    pieces = set(fold(text).encode(errors="replace").translate(_ASCII_MARKS).decode().split())
    words = {piece for piece in pieces if piece.isascii()}
    found = _RUN.findall(" ".join(pieces - words))
    return words | {word for _, word in found if word}, {run for run, _ in found if run}


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(1, len(run) - 1))]


def terms(text: str) -> set[str]:
    """Stems of spaced words; for scripts that are written without spaces, every pair of characters."""
    words, runs = split(text)
    # A stemmer must not be shared between threads, and a new one costs microseconds.
    stems = Stemmer.Stemmer("english", 0).stemWords([word for word in words - _FILLER if not word.isdigit()])
    return {*stems, *({pair for run in runs for pair in pairs(run)} - _FILLER)}
