"""Requests made from the API's own OpenAPI document, valid and not, with real ids. None may end in a 500, and
each that succeeds must answer as the document says.

For a longer run: API_EXAMPLES=100 API_SEED=2 pytest tests/fuzz/test_api.py
"""

import json
import os
import random
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import httpx
import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from ninja.openapi.schema import OpenAPISchema

from skillhub.api.root import api
from tests.apps.test_routes import BODY
from tests.support import confined
from tests.support.people import Person
from tests.support.processes import eventually
from tests.support.replies import api_document, departures

EXAMPLES, SEED = int(os.environ.get("API_EXAMPLES", "3")), int(os.environ.get("API_SEED", "1"))
# Past the schema, these are what breaks a database, a header or a date.
AWKWARD = {
    str: ["\0", "a\0b", "", " ", "\r\n", "x" * 5000, "%", "../a", "İ\u202e", "9999-12-31", "https://[", "a@b"],
    int: [0, -1, 2**31, 2**63, 10**30],
}
FIELD_IDS = {"skill": "skill_id", "agent": "agent_id", "project": "project_id", "team": "team_id", "model": "model_id"}
SENSIBLE = BODY | {"url": "https://a.example/", "prompt": "Hi", "path": "a.md", "method": "GET", "q": "tone"}
SENSIBLE |= {"metric": "steps", "paused": False, "time_zone": "Asia/Shanghai"}


@pytest.fixture
def sealed(new_hub, model, elsewhere):
    own = {"SEALED": "1", "SKILLHUB_MODEL_URL": model.url, "SKILLHUB_INTERNAL_HOSTS": elsewhere.host}
    hub = new_hub(own, command=confined.COMMAND).start()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[2]}
    environment = hub.environment | {"DJANGO_SETTINGS_MODULE": "skillhub.settings"}
    with subprocess.Popen([sys.executable, "-m", "tests.fuzz.world"], env=environment, **pipes) as planter:

        def new_world():
            print(file=planter.stdin, flush=True)
            return json.loads(planter.stdout.readline())

        # Before anything is generated: the seal holds, even for a server that the address guard allows.
        ada = Person(hub, "", new_world()["tokens"]["owner"])
        job = ada.ok("POST", "skills/imports", {"address": f"{elsewhere.origin}/a.md"})["id"]
        assert "could not be found" in eventually(lambda: ada.ok("GET", f"skills/imports/{job}")["problem"])
        assert elsewhere.received == []
        yield hub, new_world


def seasoned(values, world, dice):
    """Random text is never a skill, an address or an id, so most requests would end at the first check."""
    if not isinstance(values, dict):
        return values
    known = SENSIBLE | {"email": world["email"]} | {name: world["ids"][kind] for name, kind in FIELD_IDS.items()}
    if dice.random() < 0.5:  # One bad field would hide what the others do.
        kept = dice.choice([None, *values])
        values = {name: value for name, value in values.items() if name in SENSIBLE or name == kept}
    values = {name: known.get(name, value) if dice.random() < 0.85 else value for name, value in values.items()}
    if values and dice.random() < 0.5:
        name = dice.choice(sorted(values))
        values[name] = dice.choice(AWKWARD.get(type(values[name]), [values[name], [2**63], ["\0"], {"\0": "\0"}]))
    return values


def drive(operation, world, urls, session):
    """The replies by status, and how they depart from the document."""
    replies, departed = defaultdict(list), []
    token = world["tokens"]["reviewer" if re.search("proposals/.*/decision", operation.path) else "owner"]
    session.headers["Authorization"] = f"Bearer {token}"
    ids = {name: world["ids"][name] for name in re.findall(r"{(\w+)}", operation.path)}
    if re.search(r"_id}/restore$", operation.path):
        session.delete(urls[0] + operation.path.format(**ids).removesuffix("/restore"))
    modes = schemathesis.GenerationMode.POSITIVE, schemathesis.GenerationMode.NEGATIVE

    dice = random.Random(f"{SEED} {operation.label}")

    @seed(dice.getrandbits(32))
    @settings(
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(*(operation.as_strategy(mode) for mode in modes)))
    def attempt(case):
        is_first = not replies
        case.path_parameters = ids if is_first or dice.random() < 0.9 else case.path_parameters
        case.body, case.query = seasoned(case.body, world, dice), seasoned(case.query, world, dice)
        reply = case.call(base_url=dice.choice(urls), session=session, headers=dict(session.headers), timeout=60)
        replies[reply.status_code].append(f"{case.path_parameters} {case.query} {case.body!r}"[:500])
        if reply.status_code < 300 and reply.content and "json" in reply.headers["content-type"][0]:
            departed.extend(departures(operation.method.upper(), operation.path, reply.status_code, reply.json()))

    attempt()
    return replies, departed


def test_no_request_ends_in_a_server_error(sealed):
    hub, new_world = sealed
    document = httpx.get(f"{hub.url}/api/v1/openapi.json", verify=False, timeout=30).json()
    for path in document["paths"].values():
        for operation in path.values():
            operation.pop("security", None)  # Or many of the invalid requests would only lack a token.
    schema = schemathesis.openapi.from_dict(document)
    operations = sorted((each.ok() for each in schema.get_all_operations()), key=lambda each: each.method != "get")
    world, failed, served = new_world(), [], 0
    with requests.Session() as session:
        session.trust_env = False
        for operation in operations:
            if operation.path.endswith("/decision"):  # An earlier request may have settled it.
                world = new_world()
            replies, departed = drive(operation, world, hub.urls, session)
            failed += departed
            failed += [f"{operation.label} {sent[0]}" for status, sent in replies.items() if status >= 500]
            served += min(replies) < 300
            print(operation.label, {status: len(sent) for status, sent in sorted(replies.items())})
            if operation.method == "delete" or operation.path.endswith(("/leave", "/close", "/decision")):
                world = new_world()
    assert failed == [], re.findall(r"(?m)^[\w.]+(?:Error|Exception).*", hub.log)
    assert "Traceback" not in hub.log
    assert served > len(operations) * 0.6, "Too few requests got past the first checks."


def test_every_body_refuses_a_field_that_it_does_not_know():
    document = api_document()
    shapes = document["components"]["schemas"]
    bodies = [each.get("requestBody") for path in document["paths"].values() for each in path.values()]
    for body in bodies:
        bodies += [shapes[name] for name in re.findall(r"schemas/(\w+)", json.dumps(body))]
    objects = [body for body in bodies if body and "properties" in body]
    assert len(objects) > 30
    assert [each["title"] for each in objects if each.get("additionalProperties") is not False] == []


def test_every_route_says_what_it_answers():
    without_body = {"/api/v1/chats/{chat_id}/stop", "/api/v1/skills/imports/{import_id}/confirm"}
    silent = [
        f"{verb} {route}"
        for route, operations in api_document()["paths"].items()
        for verb, operation in operations.items()
        for status, reply in operation["responses"].items()
        if status != "204" and not (status == "202" and route in without_body)
        if not reply.get("content") or any(each["schema"].keys() <= {"title"} for each in reply["content"].values())
    ]
    assert silent == [], "Give it a `response`, or for a download `openapi_extra=a_file(...)`."


def test_no_two_schemas_share_a_name(monkeypatch):
    """The document has one entry for each name, so one of them would be described as the other."""
    clashes, add = set(), OpenAPISchema.add_schema_definitions

    def note(document, schemas):
        clashes.update(name for name, schema in schemas.items() if document.schemas.get(name, schema) != schema)
        add(document, schemas)

    monkeypatch.setattr(OpenAPISchema, "add_schema_definitions", note)
    assert len(OpenAPISchema(api, "").schemas) > 100
    assert clashes == set()
