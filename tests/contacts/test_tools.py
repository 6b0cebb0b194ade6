"""The tools, on Skillhub's own store and on Radicale."""

import uuid

import pytest

from skillhub.connectors.needs import NeedsConnection
from skillhub.personal import permissions
from skillhub.personal.contacts import keys
from skillhub.personal.contacts.details import Details
from skillhub.personal.models import Kind
from skillhub.tools.base import ToolError
from tests.contacts.cards import ALL, IPHONE, person

SMITHS = person("John Smith", "202 555 0142"), person("John Smith", "202 555 0177", more=["ORG:Acme"])
SEARCHES = [
    ({"name": "JOSE garcia"}, ["José García"]),
    ({"name": "jorg muller"}, ["Müller, Jörg"]),
    ({"name": "o'brien"}, ["Siobhán O’Brien"]),
    ({"name": "张三"}, ["三 张"]),
    ({"query": "张"}, ["三 张"]),
    ({"query": "8000"}, ["三 张"]),
    ({"query": 8000}, ["三 张"]),
    ({"query": "０１２３"}, ["José García"]),  # Last digits win over Acme Plumbing's middle ones.
    ({"phone": "+86 13800138000"}, ["三 张"]),
    ({"phone": "07700 900123"}, ["José García"]),
    ({"phone": "+33 7700 900123"}, []),
    ({"phone": "202555"}, ["Siobhán O’Brien"]),
    ({"phone": "none"}, []),
    ({"email": "JOSE@example.com"}, ["José García"]),
    ({"query": "acme"}, ["Zed Acme", "José García"]),
    ({"query": "acme jose"}, ["José García"]),
    ({"query": "tuesdays"}, ["Müller, Jörg"]),
    ({"name": "jose", "phone": "8000"}, []),
    ({"query": "%"}, []),
    ({"query": "..."}, []),
    ({"name": "-"}, []),
    ({"query": "a\0"}, []),
    ({"identifier": "1"}, []),
]


def test_searches(own, join):
    own.load(ALL, person("Zed Acme", "555 0123 77"))
    type(own)(join("bo")).load(IPHONE)
    assert [(asked, [each["name"] for each in own.found(**asked)]) for asked, _ in SEARCHES] == SEARCHES
    (jose,) = own.found(name="jose")
    assert own.found(query=jose["identifier"]) == own.found(identifier=jose["identifier"]) == [jose]
    assert jose["phones"] == ["+44 7700 900123 (mobile)", "020 7946 0018 (Boat)"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("+44 (0)20 7946 0018", "020 7946 0018", True),
        ("0044 20 7946 0018", "+442079460018", True),
        ("+1 202 555 0142", "(202) 555-0142", True),
        ("303 555 0142", "202 555 0142", False),
        ("555 0142 x12", "555 0142 x13", False),
        ("0142", "202 555 0142", False),
        ("110", "110", True),
    ],
)
def test_which_numbers_are_the_same(one, other, same):
    assert keys.is_same("phones", one, other) is same


def test_a_long_list_says_that_it_is_cut(own):
    own.load(*(person(f"Bo {number}") for number in range(25)))
    assert own.run("search", name="bo").startswith("matches: 25. Only the first 20")


def test_a_new_contact_is_added_once(contacts):
    plan, call_id = contacts.plan("upsert", name="李波", phone="138 0013 8000", notes="A; b"), uuid.uuid4()
    assert (plan.effects.risky, plan.look.facts["name"], contacts.all()) == (True, "李波", [])
    assert contacts.plan("upsert", **plan.arguments).arguments == plan.arguments
    assert "Added" in contacts.carry_out("upsert", plan, call_id)
    assert "there already" in contacts.carry_out("upsert", plan)
    assert contacts.all() == [Details("李波", phones=(("", "138 0013 8000"),), notes="A; b")]


def test_the_number_picks_the_contact_and_what_is_not_shown_stays(contacts):
    contacts.load(IPHONE, person("Jose", "555 0100"))
    plan = contacts.plan("upsert", name="jose", phone="07700 900123", email="j@example.org", company="Rival")
    changes = [(line["change"], line["value"]) for line in plan.look.facts["lines"] if line["change"]]
    assert changes == [("removed", "Acme, Inc."), ("added", "Rival"), ("added", "j@example.org")]
    contacts.carry_out("upsert", plan)
    _, jose = contacts.all()
    assert (jose.name, jose.company, len(jose.phones), len(jose.emails)) == ("José García", "Rival", 2, 2)
    stored = contacts.book.rows.get(name_key="garcia jose").card
    assert all(kept in stored for kept in ("X-SOCIALPROFILE", "PHOTO", "Rival;Sales", "X-ABADR:gb", "N:García;José"))


def test_a_number_is_replaced_only_when_asked_and_notes_add_up(own):
    own.load(person("Bo Li", more=["TEL;TYPE=CELL:555 0142", "NOTE:Tea"]))
    own.run("upsert", name="bo li", phone="555 0177", notes="No milk")
    own.run("upsert", name="Bo Li", phone="555 0199", remove="5550142", notes="Tea")
    assert own.all() == [Details("Bo Li", phones=(("mobile", "555 0199"), ("", "555 0177")), notes="Tea\nNo milk")]


def test_a_shared_number_renames_only_with_the_users_word(own):
    own.load(SMITHS[0])
    plan = own.plan("upsert", name="Jane Smith", phone="202 555 0142")
    assert (plan.effects.always_asks, plan.look.facts["old_name"]) == (True, "John Smith")
    own.run("upsert", name="Jane Smith", phone="202 555 0142", identifier="new")
    own.run("upsert", name="Jane Smith", phone="202 555 0142", company="Acme")
    assert [(each.name, each.company) for each in own.all()] == [("Jane Smith", "Acme"), ("John Smith", "")]


@pytest.mark.parametrize(("verb", "more"), [("delete", {}), ("upsert", {"email": "j@example.com"})])
def test_of_several_it_asks_which_and_changes_none(contacts, verb, more):
    contacts.load(*SMITHS)
    before, plan = contacts.all(), contacts.plan(verb, name="John Smith", **more)
    assert (plan.effects.risky, plan.effects.reads_private) == (False, True)
    result = contacts.carry_out(verb, plan)
    assert all(part in result for part in ("which one", "matches: 2", "0142", "0177"))
    assert contacts.all() == before
    contacts.run("delete", name="John Smith", query="0177")
    assert "Nothing was changed" in contacts.carry_out(verb, plan)  # Though only one is left.
    assert contacts.all() == before[:1]


def test_a_delete_holds_for_the_contact_on_the_card_as_it_was(contacts):
    contacts.load(SMITHS[0])
    stale = contacts.plan("delete", name="smith")
    contacts.run("upsert", name="John Smith", notes="Owes me")
    with pytest.raises(ToolError, match="has changed since"):
        contacts.carry_out("delete", stale)
    plan = contacts.plan("delete", name="smith")
    contacts.load(SMITHS[1])
    assert (plan.effects.always_asks, contacts.carry_out("delete", plan)) == (True, "Deleted the contact.")
    assert [each.company for each in contacts.all()] == ["Acme"]


@pytest.mark.parametrize(
    ("verb", "arguments", "cause"),
    [
        ("search", {}, "at least one"),
        ("delete", {"name": " "}, "at least one"),
        ("delete", {"name": "John", "all": True}, "Its arguments are"),
        ("delete", {"identifier": str(uuid.UUID(int=1))}, "no contact with that identifier"),
        ("upsert", {"phone": "555"}, "name: Field required"),
        ("upsert", {"name": "Bo", "phone": "unknown"}, "no digits"),
        ("upsert", {"name": "Bo", "email": "bo at home"}, "not an email address"),
        ("upsert", {"name": "Bo", "birthday": "1990-02-30"}, "not a real date"),
        ("upsert", {"name": "Bo", "remove": "555"}, 'no "555" to remove'),
    ],
)
def test_bad_arguments_name_the_cause(own, verb, arguments, cause):
    with pytest.raises(ToolError, match=cause):
        own.plan(verb, **arguments)


def test_someone_elses_identifier_is_unknown(own, join):
    (other := type(own)(join("bo"))).load(IPHONE)
    with pytest.raises(ToolError, match="no contact with that identifier"):
        own.plan("delete", identifier=other.found(name="jose")[0]["identifier"])


def test_nothing_is_looked_up_without_permission(own):
    own.load(IPHONE)
    permissions.revoke(own.user, Kind.CONTACTS)
    assert {tool.need(own.user).state for tool in own.tools.values()} == {"Needs permission"}
    for verb in own.tools:
        plan = own.plan(verb, name="jose")
        assert (plan.arguments, plan.look) == ({"name": "jose"}, None)


def test_what_other_programs_do_on_the_server_is_seen(remote):
    remote.dav.put("contacts", "a b.vcf", person("Al", "555 0100", more=["UID:a"]))
    remote.dav.put("contacts", "g.vcf", person("Al's team", more=["UID:g", "X-ADDRESSBOOKSERVER-KIND:group"]))
    assert "If this is the one" in remote.run("upsert", name="Al", company="Acme")  # There was no copy yet.
    plan = remote.plan("delete", name="Al")
    assert (plan.effects.origin, remote.remarks("delete", plan)) == (remote.dav.server.url, [])
    remote.dav.put("contacts", "a b.vcf", person("Al", "555 0199", more=["UID:a"]))
    with pytest.raises(ToolError, match="changed or deleted in the meantime"):
        remote.carry_out("delete", plan)
    assert remote.found(name="al")[0]["phones"] == ["555 0199"]
    plan = remote.plan("upsert", name="Cy", phone="555 0111")
    remote.dav.put("contacts", "c.vcf", person("Cyrus", "555 0111", more=["UID:c"]))
    assert "Cyrus" in remote.remarks("upsert", plan)[0]
    remote.dav.delete("contacts", "a b.vcf")
    assert (remote.found(name="al"), remote.book.refresh()) == ([], False)


def test_a_refused_password_makes_the_call_wait(remote):
    remote.dav.change_password("another")
    with pytest.raises(NeedsConnection):
        remote.found(name="Bo")
    assert remote.tools["upsert"].need(remote.user).state == "Reconnect"
