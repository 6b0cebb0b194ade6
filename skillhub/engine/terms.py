"""The words of a text that say what it is about."""

import unicodedata

import regex
import Stemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUN = regex.compile(rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+)")
_ASCII_MARKS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
# Grammar, politeness, when and how many, and the words with which nearly every skill describes itself.
_ENGLISH = frozenset(
    """
    a about after again ahead all also am an and any anything are as ask asked asks at be because been before being
    best both but by can could d did do does doing don done down each else etc even ever for from get give go going good
    got had has have he hello help helps her here hi him his how i if in including into is it its just know let like ll
    m make many may me might more most much must my need needs new no not now of off ok okay on once one only or other
    our out over own please provide provides re really s same say she should skill skills so some someone something
    such sure t take tell than thank thanks that the their them then there these they thing things this those through
    to too tool tools try up us use used user users uses using ve very want wants was way we well were what when
    whenever where whether which while who why will with without would yes you your
    look looks today tomorrow tonight yesterday next last day week month year two three four five
    """.split()  # noqa: SIM905
)
# German, French, Spanish, Portuguese, Italian, Dutch and Russian, less what means something in English.
_FOREIGN = frozenset(
    """
    auf aus bitte das dem den der des du ein eine einen einer es für ich im ist kannst mein meine meinen mich mir
    nach nicht oder sie und von wie zu zum zur au aux avec ce cette dans elle en et il je l la le les ma mes moi
    ne ou pas peux qu de que quel quelle qui sur un une vous al como con cuál del el las lo los mi mis para por qué se
    una y ao da dos e em meu minha na o um uma che di è gli mio een het ik mijn voor
    а в вы для и из к как мне мой на не о по пожалуйста с у что это я
    """.split()  # noqa: SIM905
)
_FILLER = _ENGLISH | _FOREIGN
# The same in Chinese and Japanese. A pair of characters that straddles one of these is no word.
_UNSPACED_FILLER = regex.compile(
    "你好|今天|明天|昨天|今日|明日|昨日|一下|一个|什么|可以|帮忙|怎么样?|用户|使用|请问|多少|ユーザー|[这那]个?|[的了吗呢吧我你们帮把是私]"
)
_HIRAGANA = regex.compile(r"\p{Hiragana}+")
_HUMP = regex.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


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
    return {*stems, *(pair for run in runs for piece in _telling(run) for pair in pairs(piece))}


def _telling(run: str) -> list[str]:
    """Between kanji or katakana, hiragana is grammar."""
    pieces = _HIRAGANA.sub(" ", _UNSPACED_FILLER.sub(" ", run)).split()
    return [run] if _HIRAGANA.fullmatch(run) else pieces


def seems_english(text: str) -> bool:
    """In the Latin script, a text is English until its small words or its accents say otherwise."""
    words = regex.findall(r"\p{L}+", text.lower())
    letters = "".join(words)
    if 5 * len(regex.findall(r"\P{Latin}", letters)) >= len(letters):
        return False
    foreign = sum(word in _FOREIGN or not word.isascii() for word in words)
    return foreign < 2 or foreign <= sum(word in _ENGLISH for word in words)


def in_words(name: str) -> str:
    """`pdf-tools`, `pdf_tools` and `PdfTools` are all two words."""
    return _HUMP.sub(" ", name).replace("-", " ").replace("_", " ")
