"""The words of a text that say what it is about."""

import unicodedata

import regex
import Stemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUN = regex.compile(rf"(?V1)([{_UNSPACED}]+)|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+")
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


def terms(text: str) -> set[str]:
    """Stems of spaced words; for scripts that are written without spaces, every pair of characters."""
    words, pairs = set[str](), set[str]()
    for found in _RUN.finditer(fold(text)):
        if run := found[1]:
            pairs.update(run[at : at + 2] for at in range(max(1, len(run) - 1)))
        elif not found[0].isdigit():
            words.add(found[0])
    # A stemmer must not be shared between threads, and a new one costs microseconds.
    return {*Stemmer.Stemmer("english", 0).stemWords(words - _FILLER), *(pairs - _FILLER)}
