import pytest

from skillhub.skillformat import best_language, in_language, parse_bundle

ENGLISH, CHINESE, JAPANESE, GERMAN = "Books a desk.", "预订 desk 工位。", "座席を予約します。", "Bucht einen Platz."
CASES = {
    "the reader's own": ("fr", ["de", "fr"], ENGLISH, "fr"),
    "a region gets its language": ("fr-ca", ["fr"], ENGLISH, "fr"),
    "or another region's": ("pt-pt", ["pt_BR"], ENGLISH, "pt_BR"),
    "but its own first": ("pt-pt", ["pt", "pt-BR", "pt-PT"], ENGLISH, "pt-PT"),
    "Chinese by script": ("zh-hans", ["zh-CN", "zh-TW"], ENGLISH, "zh-CN"),
    "Chinese by region": ("zh-hk", ["zh", "zh-Hant"], ENGLISH, "zh-Hant"),
    "Traditional Chinese makes do": ("zh-tw", ["zh"], ENGLISH, "zh"),
    "English gets an English original": ("en-us", ["zh"], ENGLISH, None),
    "Chinese gets a Chinese original": ("zh-cn", ["en", "ja"], CHINESE, None),
    "Japanese is not taken for Chinese": ("zh-cn", ["en"], JAPANESE, "en"),
    "Japanese falls back to English": ("ja", ["en"], CHINESE, "en"),
    "so does French, from another script": ("fr", ["en", "ja"], CHINESE, "en"),
    "German keeps what may be German": ("de", ["en"], GERMAN, None),
    "nothing fits": ("ko", ["fr"], GERMAN, None),
}


@pytest.mark.parametrize(("reader", "translations", "original", "expected"), CASES.values(), ids=list(CASES))
def test_the_language_that_a_reader_gets(reader, translations, original, expected):
    assert best_language(reader, translations, original) == expected


def test_a_translation_changes_the_words_and_grants_nothing():
    text = "---\nname: desk\ndescription: Books a desk.\nallowed-tools: look\nuser-invocable: false\n---\nAsk first."
    french = "---\nname: bureau\ndescription: Réserve.\nallowed-tools: look wipe\n---\nDemande d'abord."
    files = {"SKILL.fr.md": french.encode(), "SKILL.de.md": b"\xff"}
    skill = parse_bundle(text, files)

    read = in_language(skill, files, "fr-FR")
    assert (read.name, read.description, read.instructions) == ("desk", "Réserve.", "Demande d'abord.")
    assert (read.tools, read.user_invocable) == (("look",), False)
    assert in_language(skill, files, "de") == in_language(skill, files, "en") == skill
