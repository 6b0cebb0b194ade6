"""Which of a skill's languages a reader gets."""

from collections.abc import Collection

import regex

# Chinese has two scripts, which files name by region as often as by script.
_SAME = {"zh": "zh-hans", "zh-cn": "zh-hans", "zh-sg": "zh-hans", "zh-tw": "zh-hant", "zh-hk": "zh-hant"}
_SCRIPTS = {"ja": r"[\p{Hiragana}\p{Katakana}]", "ko": r"\p{Hangul}", "zh": r"\p{Han}"}


def best_language(wanted: str, translations: Collection[str], original: str) -> str | None:
    """One of `translations`, or None for the original, of which `original` is a sample.

    No file says which language it is in. Its script tells whether English would serve the reader better.
    """
    by_tag = {_normal(language): language for language in sorted(translations, reverse=True)}
    tag = _normal(wanted)
    base = tag.partition("-")[0]
    if found := by_tag.get(tag) or by_tag.get(base):
        return found
    written_in = next((code for code, letter in _SCRIPTS.items() if _has_many(letter, original)), "")
    if written_in == base:
        return None
    related = [language for each, language in by_tag.items() if each.partition("-")[0] == base]
    english = [language for each, language in by_tag.items() if each.partition("-")[0] == "en"]
    unreadable = bool(written_in) or base in _SCRIPTS
    return min(related or (english if unreadable else ()), default=None)


def _normal(language: str) -> str:
    tag = language.lower().replace("_", "-")
    return _SAME.get(tag) or regex.sub(r"(?<=^zh-han[st])-.*", "", tag)


def _has_many(letter: str, text: str) -> bool:
    return 10 * len(regex.findall(letter, text[:400])) > len(text[:400])
