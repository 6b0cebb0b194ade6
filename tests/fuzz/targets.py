"""What must hold of each of our parsers for any bytes. Each target comes with samples to start from."""

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from zoneinfo import ZoneInfo

import orjson
from django.core.exceptions import ValidationError

from skillhub import skillformat
from skillhub.core.markdown import render
from skillhub.personal import timewords
from skillhub.personal.contacts import details, vcard
from skillhub.providers import AssistantMessage, Prompt, ProviderError
from skillhub.providers.request import request_body
from skillhub.providers.values import encode
from tests.contacts import cards
from tests.core.test_live_markdown import BLOCKS, Page, pieces_of, visible
from tests.personal.test_timewords import MOMENTS, NOW, PERIODS, table
from tests.providers import wire
from tests.skillformat.sources import skill_text
from tests.skillformat.test_properties import values_of

TARGETS = {}


def target(*samples):
    def add(check):
        TARGETS[check.__name__] = check, [each if isinstance(each, bytes) else each.encode() for each in samples]
        return check

    return add


def storable(value):
    """As PostgreSQL and a socket need it: no NUL and no half of a surrogate pair."""
    assert b"\\u0000" not in orjson.dumps(value, default=str).replace(b"\\\\", b"")


def sizes_for(data):
    return [1 + byte % 13 for byte in data[-4:]] or [1]


SKILLS = (
    skill_text(fields="allowed-tools: [saw, awl]\ntriggers:\n  - 'bees'\nmetadata: {a: &x 1, b: *x}\nexamples: |\n  x"),
    skill_text(fields='"allowed-tools": Bash(git:*) Read\nlicense: >-\n  MIT\nargument-hint: [a] "\\u00e9"'),
    "\ufeff# Shed\r\nLends.\r\n## Rules\r\nLend $ARGUMENTS.\r\n## Tools\r\n- `saw`: cuts\r\n```\r\n# no\r\n```\r\n",
)


@target(*SKILLS)
def skill_file(data):
    try:
        skill = skillformat.parse(data, "shed")
    except skillformat.SkillFileError:
        return
    storable(values := values_of(skill))
    skillformat.lint_tools(skill, ["saw"])
    assert values_of(skillformat.parse(skill.text, "shed")) == values
    values |= {"name": "Barn", "description": "Keeps: hay", "tools": ("fork",)}
    with suppress(skillformat.SkillFileError):
        assert values_of(skillformat.parse(skillformat.edit(skill.text, **values, fallback_name="shed"))) == values
    with suppress(skillformat.SkillFileError):
        skillformat.export_files(skill.text, {}, slug="shed", strict=True)


def _zipped(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("bees/SKILL.md"), text)
        archive.writestr(zipfile.ZipInfo("bees/notes/a.md"), "Notes", zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@target(
    _zipped(SKILLS[0]), json.dumps([{"name": "Bees", "description": "Keeps.", "content": "Count.", "tools": ["a"]}])
)
def skill_source(data):
    name = "a.zip" if skillformat.is_archive(data[:4]) else "a.json"
    with suppress(skillformat.SourceRefused):
        for item in skillformat.discover([skillformat.Entry(name, len(data), lambda: data, is_chosen=True)], name):
            if isinstance(item, skillformat.Found):
                storable([values_of(item.skill), list(item.files)])


@target(
    wire.events(wire.delta(content="<thi"), wire.delta(content="nk>é</think>会"), wire.delta("stop")) + wire.DONE,
    wire.events(wire.call("find", '{"q":', index=0, id="a"), wire.call(None, '"\ud83d"}'), wire.delta("tool_calls")),
    wire.events(wire.delta(reasoning_details=[{"type": "reasoning.text", "text": "a"}]), {"usage": {"total": 1}}),
    b'event: error\r\ndata: {"error":\r\ndata: {"message": "No", "code": 429}}\r\n\r\n',
    json.dumps({"choices": [{"message": {"content": [{"type": "text", "text": "Hi"}]}, "finish_reason": "stop"}]}),
)
def stream(data):
    def outcome(pieces):
        try:
            reply = wire.read(pieces)
        except ProviderError as error:
            storable(str(error))
            return type(error)
        storable(asdict(reply))
        message = AssistantMessage(reply.text, reply.calls, (), reply.opaque, wire.ENDPOINT.identity)
        encode(request_body(wire.ENDPOINT, Prompt("", [message])))
        return reply.text, reply.reasoning, [(call.name, call.arguments) for call in reply.calls]

    assert outcome([data]) == outcome(pieces_of(data, sizes_for(data)))


@target(*BLOCKS, "\n\n".join(BLOCKS), "> - x\n>\n>   ```py\n>   x\n\n![x](https://a.example 'x') <https://a.example>")
def markdown(data):
    text = data.decode(errors="ignore")
    if "]:" not in text:  # A link's definition changes blocks that have been sent, until the answer ends.
        shown = Page().feed(*pieces_of(text, sizes_for(data)))
        assert visible(shown).split() == visible(render(text)).split()


@target(cards.IPHONE, cards.ANDROID, cards.OUTLOOK, cards.card("FN:A", "AGENT:", cards.person("B"), "BDAY:--0229"))
def contact_cards(data):
    with suppress(ValidationError):
        for lines in vcard.read(data):
            storable(asdict(details.of_lines(lines)))
            assert vcard.read_one(vcard.write(lines)) == lines


@target(*(phrase for phrase, _ in table(MOMENTS) + table(PERIODS)), "9999-12-31T23:30", "0001-01-01T00:00+14:00")
def time_words(data):
    text, zone = data.decode(errors="ignore"), ZoneInfo(["Europe/Berlin", "Pacific/Apia"][len(data) % 2])
    with suppress(timewords.Unclear):
        found = timewords.period(text, zone, NOW)
        assert found.start <= found.end
    with suppress(timewords.Unclear):
        timewords.period_from(NOW, text, zone, NOW)
    for after in (None, NOW, NOW.date()):
        with suppress(timewords.Unclear):
            if isinstance(moment := timewords.moment(text, zone, NOW, after), datetime):
                moment.astimezone(zone)
