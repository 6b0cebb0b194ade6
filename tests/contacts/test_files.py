"""Reading, importing and exporting vCards."""

from dataclasses import replace

import pytest
import vobject
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.personal.contacts import books, details, transfer, vcard
from skillhub.personal.contacts.details import Details
from tests.contacts.cards import ALL, ANDROID, FOURTH, GOOGLE, IPHONE, OUTLOOK, card, person

EXPECTED = {
    IPHONE: Details(
        "José García",
        "Acme, Inc.",
        phones=(("mobile", "+44 7700 900123"), ("Boat", "020 7946 0018")),
        emails=(("other", "jose@example.com"),),
        addresses=(("home", "1 Mill Lane, Flat 2, Leeds, LS1 1AA, UK"),),
        birthday="--03-28",
    ),
    ANDROID: Details("三 张", phones=(("mobile", "138 0013 8000"),)),
    OUTLOOK: Details(
        "Müller, Jörg",
        phones=(("work", "(030) 555 0111"),),
        emails=(("", "joerg@example.com"),),
        birthday="1970-01-02",
        notes="Files in C:\\new\nAsk: Tuesdays",
    ),
    GOOGLE: Details("desk@example.com", emails=(("", "desk@example.com"),)),
    FOURTH: Details(
        "Siobhán O’Brien",
        phones=(("home", "+1-202-555-0142"),),
        addresses=(("", "4 Elm St, Salem"),),
        birthday="--02-29",
    ),
}
SAVED = {
    "as it is": lambda data: data,
    "LF": lambda data: data.replace(b"\r\n", b"\n"),
    "CR": lambda data: data.replace(b"\r\n", b"\r"),
    "CR CR LF": lambda data: data.replace(b"\r\n", b"\r\r\n"),
    "a byte order mark": lambda data: b"\xef\xbb\xbf" + data,
    "a title": lambda data: b"My contacts\r\nSaved: today\r\n\r\n" + data.strip(),
    "trailing spaces": lambda data: data.replace(b"\r\n", b" \r\n").replace(b"=0A= ", b"=0A=\t"),
    "lower case": lambda data: data.replace(b"BEGIN:VCARD", b"begin:vCard").replace(b"TEL", b"tel"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=list(SAVED))
def test_each_programs_cards_are_read(saved):
    assert [details.of_lines(lines) for lines in vcard.read(saved(ALL))] == list(EXPECTED.values())


def test_a_fold_inside_a_character_and_an_assistants_card():
    data = card("FN:张三", "AGENT:", *person("Clerk").splitlines(), "TEL:110", version="2.1").encode()
    (lines,) = vcard.read(data.replace(b"\xe5\xbc", b"\xe5\r\n \xbc"))
    assert details.of_lines(lines) == Details("张三", phones=(("", "110"),))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (IPHONE[:-11], "starts on line 5 has no END:VCARD"),
        (IPHONE[:-11] + ANDROID, "starts on line 5 has no END:VCARD"),
        (IPHONE[13:], "Line 5 is outside any card"),
        (card("FN:Bo", "call him").encode(), "Line 8 is not a vCard property"),
        (person("Jörg").encode("cp1252"), "Line 7 cannot be read as UTF-8"),
        (card("FN;CHARSET=klingon:Bo").encode(), "KLINGON"),
        (card("FN:Bo", version="5.0").encode(), "not of vCard 2.1"),
        (card("NOTE:" + "a" * 2**21).encode(), "over 2 MB"),
    ],
    ids=range(8),
)
def test_a_broken_file_names_the_cause_and_changes_nothing(own, data, cause):
    with pytest.raises(ValidationError, match=cause):
        own.load(person("First"), data)
    assert own.all() == []


@pytest.mark.parametrize("data", [b"Name,Phone\nBo,555\n", person("Bo").encode("utf-16"), b"\x89PNG\0"])
def test_another_kind_of_file_says_what_is_wanted(own, data):
    with pytest.raises(ValidationError, match=r"as vCard \(.vcf\), in UTF-8"):
        own.load(data)


def test_too_many_are_refused(own, monkeypatch):
    monkeypatch.setattr(books, "MAX_CONTACTS", 4)
    with pytest.raises(ValidationError, match="can hold 4 contacts"):
        own.load(ALL)


def test_a_second_import_adds_nothing(contacts):
    group = card("FN:Family", "X-ADDRESSBOOKSERVER-KIND:group")
    assert contacts.load(ALL, group, IPHONE) == (5, 0, 1, 1)
    assert contacts.load(ALL) == contacts.load(*transfer.export_file(contacts.book)) == (0, 0, 5, 0)
    assert {each.name for each in contacts.all()} == {each.name for each in EXPECTED.values()}


def test_a_later_export_adds_details_and_undoes_no_correction(contacts):
    contacts.load(first := person("Bo Li", "202 555 0142", "202 555 0199", more=["ORG:Old"]))
    contacts.run("upsert", name="Bo Li", company="New", remove="2025550199")
    assert contacts.load(first) == (0, 0, 1, 0)
    later = person("Li, Bo", "+1 202 555 0142", more=["ORG:Old", "EMAIL:bo@example.com", "NICKNAME:Bobo"])
    assert contacts.load(later, person("Bo Li", "202 555 0177")) == (1, 1, 0, 0)
    assert contacts.all()[0] == Details(
        "Bo Li", "New", phones=(("", "202 555 0142"),), emails=(("", "bo@example.com"),)
    )
    assert len(contacts.found(name="bobo")) == 1


def test_two_people_with_one_uid_both_arrive(own):
    assert own.load(person("Al", more=["UID:1"]), person("Bo", more=["UID:1"])) == (2, 0, 0, 0)
    assert [each.name for each in own.all()] == ["Al", "Bo"]


def test_an_export_comes_back_the_same_and_another_reader_agrees(own, join):
    own.load(ALL)
    exported, other = b"".join(transfer.export_file(own.book)), type(own)(join("bo"))
    other.load(exported)
    assert b"".join(transfer.export_file(other.book)) == exported
    assert max(map(len, exported.split(b"\r\n"))) <= 75
    theirs = {each.fn.value: each for each in vobject.readComponents(exported.decode())}
    assert theirs.keys() == {each.name for each in EXPECTED.values()}
    assert (theirs["三 张"].photo.value, theirs["Müller, Jörg"].note.value.strip()) == (
        b"ABCDEF",
        EXPECTED[OUTLOOK].notes,
    )


def test_a_change_touches_only_its_own_lines():
    (before,) = vcard.read(IPHONE)
    new = replace(details.of_lines(before), company="Rival", emails=(), phones=(details.Entry("Boat", "999"),))
    after = details.changed(before, new)
    assert [line.name for line in before if line not in after] == ["ORG", "EMAIL", "X-ABLABEL", "TEL", "TEL"]
    assert vcard.write(line for line in after if line not in before).split()[1:-1] == [
        "item2.TEL:999",
        "ORG:Rival;Sales",
    ]
    assert "X-SOCIALPROFILE;type=web:https://example.com/a,b;c\r\n" in vcard.write(after)


@pytest.mark.parametrize(("name", "parts"), [("Bo van Li", "Li;Bo van"), ("张三丰", "张;三丰"), ("欧阳修", "欧阳;修")])
def test_a_name_is_parted_for_other_programs(name, parts):
    assert f"\nN:{parts};;;\r" in vcard.write(details.new_card(Details(name), "1"))


_PIECES = st.lists(st.sampled_from([*'\\;,:n="张é😀', "END:VCARD", "a" * 70, "a\nb", "a b"]), min_size=1, max_size=8)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(_PIECES.map("".join))
def test_any_text_stays_inside_its_field(text):
    line = " ".join(text.split())
    entries = (details.Entry(line, line),)
    new = Details(line, line, line, entries, entries, entries, notes=text)
    assert [details.of_lines(each) for each in vcard.read(vcard.write(details.new_card(new, "1")).encode())] == [new]
