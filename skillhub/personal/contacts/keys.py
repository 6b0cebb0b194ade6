"""The forms in which names and numbers are compared."""

import re
import unicodedata

# Those that Unicode does not take apart. An apostrophe goes, however it is written.
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"} | dict.fromkeys("'’ʼ", "")
)
_ACCENTS = re.compile("[\u0300-\u036f]")
MAX_FOLDED = 2000  # Normalising is quadratic in a run of accents.
WHOLE_NUMBER = 7  # Digits. Fewer are a short code, or a part of a number.


def fold(text: str) -> str:
    """Without case, accents or full-width forms."""
    text = text[:MAX_FOLDED]
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return text.casefold().translate(_LETTERS)


def name_parts(name: str) -> list[str]:
    return [part for part in re.split(r"[\s,.·・()\"-]+", fold(name)) if part]


def name_key(name: str) -> str:
    """The same for "García, José" and "jose garcia", and for "张 三" and "张三"."""
    parts = name_parts(name)
    return "".join(parts) if all(part[0] >= "\u3040" for part in parts) else " ".join(sorted(parts))


def number(text: str) -> str:
    """Its digits, after a + if it has a country code."""
    text = fold(text).replace("(0)", "")
    digits = "".join(str(int(each)) for each in re.findall(r"\d", text))
    return f"+{digits}" if digits and re.match(r"\D*\+", text) else digits


def looks_like_number(text: str) -> bool:
    return bool(number(text)) and all(each.isdecimal() or not each.isalpha() for each in text) and "@" not in text


def is_same_number(one: str, other: str) -> bool:
    """Both as `number` gives them. One may have a country code where the other has a trunk zero, or nothing."""
    short, long = sorted((one.lstrip("+0"), other.lstrip("+0")), key=len)
    if len(short) < WHOLE_NUMBER:
        return bool(one) and one == other
    if one.startswith(("+", "00")) and other.startswith(("+", "00")):
        return short == long
    return long.endswith(short) and len(long) - len(short) <= 3


def is_same(kind: str, one: str, other: str) -> bool:
    """Of two phones, emails or addresses."""
    return fold(one) == fold(other) or (kind == "phones" and is_same_number(number(one), number(other)))
