"""Brings a phrase to one spelling: lower-case English, with digits."""

import re
import unicodedata
from collections.abc import Callable

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_NUMBERS = {word: number for number, word in enumerate(f"{_SMALL} eighteen nineteen".split(), 1)}
_NUMBERS |= {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
_DIGITS = dict(zip("零〇一二两三四五六七八九", "001223456789", strict=True))
_SIMPLIFIED = str.maketrans("點時鐘後週個號兩禮這現來過兒_’", "点时钟后周个号两礼这现来过儿 '")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WHICH = {"上": "last", "这": "this", "本": "this", "下": "next"}
_UNITS = {"分钟": "minutes", "分": "minutes", "小时": "hours", "钟头": "hours", "天": "days", "周": "weeks"}
_UNITS |= {"秒钟": "seconds", "秒": "seconds", "个月": "months", "年": "years"}
_UNIT = "|".join(_UNITS)
_WORDS = {
    "大后天": "in 3 days",
    "大前天": "3 days ago",
    "后天": "in 2 days",
    "前天": "2 days ago",
    "今晚|今夜": "today night",
    "明晚": "tomorrow night",
    "昨晚|昨夜": "yesterday night",
    "今早|今晨": "today morning",
    "明早|明晨": "tomorrow morning",
    "今[天日]": "today",
    "明[天日]": "tomorrow",
    "昨[天日]": "yesterday",
    "凌晨": "dawn",
    "[早上]午|早[上晨]|清晨": "morning",
    "中午|正午": "noon",
    "下午|午后": "afternoon",
    "傍晚": "evening",
    "晚[上间]?|夜[里间晚]|深夜": "night",
    "午夜|半夜": "midnight",
    "现在|马上": "now",
    "周末": "weekend",
    "今年": "this year",
    "明年": "next year",
    "去年": "last year",
    "未来|接下来": "next",
    "过去|最近": "last",
    "[到至~]": "to",
    "[的在于从整]|左右|大约": "",
}

Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]


def _chinese_number(found: re.Match[str]) -> str:
    digits = found[0].translate(str.maketrans(_DIGITS))
    if tens := re.fullmatch(r"(\d?)十(\d?)", digits):
        return f"{tens[1] or 1}{tens[2] or 0}"
    return digits


def _month(number: str) -> str:
    return MONTHS[int(number) - 1]


_CHINESE: list[Rewrite] = [
    (r"\s*([一-鿿])\s*", r"\1"),
    ("个?(?:星期|礼拜)|个周", "周"),
    # Before the numerals, or 周三十点 would hold a thirty.
    (r"周([一二三四五六日天])", lambda m: f"周<{WEEKDAYS[min('一二三四五六日天'.index(m[1]), 6)]}>"),
    ("([一三])刻钟?", lambda m: "15分" if m[1] == "一" else "45分"),
    (f"[{''.join(_DIGITS)}十]+", _chinese_number),
    (r"(\d+)个半(?:小时|钟头)", r"\1小时30分钟"),
    ("半个?(?:小时|钟头)", "30分钟"),
    ("个(小时|钟头)", r"\1"),
    (r"(\d{4})年(\d\d?)月(\d\d?)[日号]?", r" \1/\2/\3 "),
    (
        r"(?:(\d{4})年)?(?<!\d)(1[0-2]|0?[1-9])月份?(?:(\d\d?)[日号]?)?",
        lambda m: f" {_month(m[2])} {m[3] or ''} {m[1] or ''} ",
    ),
    (r"(\d\d?)[日号]", r" \1th "),
    ("上午(?=12[点时:])", "中午"),
    (r"(\d\d?)[点时]半", r" \1:30 "),
    (r"(\d\d?)[点时]过?(\d\d?)分?", lambda m: f" {m[1]}:{m[2]:0>2} "),
    (r"(\d\d?)[点时]钟?", r" \1:00 "),
    (r"下下周(?:<(\w+)>)?", lambda m: f" {m[1] or ''} week after next "),
    (r"([上这本下])周末", lambda m: f" {_WHICH[m[1]]} weekend "),
    (r"([上这本下])1?周(?:<(\w+)>)?", lambda m: f" {m[2] or ''} {_WHICH[m[1]]} week "),
    (r"(?:([上这本下])个?月)?月?(?<=月)[底末]", lambda m: f" end {_WHICH[m[1] or '本']} month "),
    (r"([上这本下])个?月", lambda m: f" {_WHICH[m[1]]} month "),
    (r"周<(\w+)>", r" \1 "),
    (rf"((?:\d+(?:{_UNIT}))+)[以之]?后", r" in \1 "),
    (rf"过((?:\d+(?:{_UNIT}))+)(?!\w*去)", r" in \1 "),
    (rf"((?:\d+(?:{_UNIT}))+)[以之]?前", r" \1 ago "),
    (rf"(\d+)({_UNIT})", lambda m: f" {m[1]} {_UNITS[m[2]]} "),
    *((chinese, f" {english} ") for chinese, english in _WORDS.items()),
]
_ENGLISH: list[Rewrite] = [
    (r"([ap])\.m\b\.?", r"\1m"),
    (r"[,。!?()]|\.(?!\d)|\b(?:the|on|of|from(?! now| today| tomorrow)|around|about|by|sharp)\b", " "),
    (r"\s+", " "),
    (
        r"\b(twenty|thirty|forty|fifty)[ -](one|two|three|four|five|six|seven|eight|nine)\b",
        lambda m: str(_NUMBERS[m[1]] + _NUMBERS[m[2]]),
    ),
    (rf"\b({'|'.join(_NUMBERS)})\b", lambda m: str(_NUMBERS[m[1]])),
    (r"\b(?:an? )?half (?:an )?hour\b", "30 minutes"),
    (r"\b(?:a )?quarter an hour\b", "15 minutes"),
    (r"\ban? (?=(?:second|minute|hour|day|week|month|year)\b)", "1 "),
    (r"(\d+)(?: hours? and a half| and a half hours|\.5 ?hours)", r"\1 hours 30 minutes"),
    (r"(\d)h ?(\d\d?) ?m(?:ins?)?\b", r"\1 hours \2 minutes"),
    (r"(\d) ?(?:h|hrs?)\b", r"\1 hours"),
    (r"(\d) ?mins?\b", r"\1 minutes"),
    (r"\b(?:mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)\b", lambda m: next(day for day in WEEKDAYS if day.startswith(m[0]))),
    (
        r"\b(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b",
        lambda m: next(each for each in MONTHS if each.startswith(m[0])),
    ),
    (r"\btonight\b", "today night"),
    (r"\blast night\b", "yesterday night"),
    (r"\bthis (morning|afternoon|evening)\b", r"today \1"),
    (r"\b(?:in|at) (morning|afternoon|evening|night)\b", r"\1"),
    (r"\btmrw?\b", "tomorrow"),
    (r"((?:past|quarter to) \d\d?)([ap]m)\b", r"\1 \2"),
    (r"\bmidday\b", "noon"),
    (r"\bday after tomorrow\b", "in 2 days"),
    (r"\bday before yesterday\b", "2 days ago"),
    (r"((?:\d+ [a-z]+ (?:and )?)+)(?:from now|from today|later)\b", r"in \1"),
    (r"\b(?:this )?coming\b", "this"),
    (r"\bpast (?=\d+ (?:day|week|month|hour)|week|month|year)", "last "),
    (r"\b(?:right )now\b", "now"),
]


def plain(text: str) -> str:
    words = unicodedata.normalize("NFKC", text).lower().translate(_SIMPLIFIED)
    for pattern, replacement in _ENGLISH if words.isascii() else _CHINESE + _ENGLISH:
        words = re.sub(pattern, replacement, words)
    return " ".join(words.split())
