import copy
import json
import random
from pathlib import Path

import pytest

from skillhub.engine.schema import check_arguments, checked_schema
from skillhub.tools import address, request
from skillhub.tools.openapi import parsing
from skillhub.tools.openapi.catalogue import catalogue_of
from skillhub.tools.openapi.document import Document

SHOP = (Path(__file__).parent / "shop.yaml").read_text()
TEXTS = {"type": "array", "items": {"type": "string"}}


def read(source, at=""):
    data = source if isinstance(source, bytes) else (source if isinstance(source, str) else json.dumps(source)).encode()
    return catalogue_of(Document(parsing.parse(data), at))


def only(operation, method="post", path="/x", **top):
    return read({"openapi": "3.1.0", "paths": {path: {method: operation}}} | top).operations[0]


def with_body(schema, kind="application/json", encoding=None, **top):
    return only({"requestBody": {"content": {kind: {"schema": schema, "encoding": encoding}}}}, **top)


def sent(operation, **arguments):
    check_arguments(checked_schema(operation.parameters), arguments)
    url = f"https://a.example{operation.path}"
    made = request.build(operation.method, url, operation.parameters, address.read_secrets(""), arguments)
    return made.url.removeprefix("https://a.example"), made.body


def test_the_shop():
    shop = read(SHOP)
    listing, create, replace, cancel, status, upload = shop.operations
    assert shop.servers == ["https://eu.tea.example/v1.10", "https://us.tea.example/v1.10"]
    assert [each.name for each in (listing, cancel)] == ["list_orders", "delete_orders_id"]
    assert create.description == "Place an order. The customer is charged at once."
    assert (listing.ways_in, status.ways_in) == ([["token"], ["key"]], [])
    assert (list(listing.parameters["properties"]), "theme" in listing.notes[0]) == (["country", "ids"], True)
    assert sent(listing, country="NO", ids=[1, 2]) == ("/orders?country=NO&ids%5B%5D=1,2", None)
    assert sent(create, grams=1, wrap=None, replaces={"a": 1})[1] == b'{"grams":1,"wrap":null,"replaces":{"a":1}}'
    assert sent(replace, id=7, id_2="x", grams=1) == ("/orders/7", b'{"id":"x","grams":1}')
    assert "image/png" in upload.problem


@pytest.mark.parametrize("arguments", [{}, {"grams": 0}, {"grams": 1, "wrap": "x"}, {"grams": 1, "created": "now"}])
def test_the_documents_rules_hold(arguments):
    with pytest.raises(ValueError, match=r"grams|wrap|created"):
        sent(read(SHOP).operations[1], **arguments)


AS_JSON = json.dumps(parsing.parse(SHOP.encode()), indent="\t")
SAVED_AS = {
    "JSON": AS_JSON,
    "JSON from Notepad": f"\ufeff{AS_JSON}".replace("\n", "\r\n"),
    "JSON from PowerShell": AS_JSON.encode("utf-16"),
    "YAML from Notepad": f"\ufeff{SHOP}".replace("\n", "\r\n"),
    "YAML from PowerShell": SHOP.encode("utf-16"),
    "YAML in a code fence": f"```yaml\n{SHOP}```\n",
    "YAML with a heading": f"\n# Shop\n---\n{SHOP}\n...\n",
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=list(SAVED_AS))
def test_however_it_was_saved_it_gives_the_same(saved):
    assert read(saved) == read(SHOP)


def test_yaml_is_read_as_version_1_2():
    text = b"base: &b {a: no, b: 1}\nx: {<<: *b, b: 2.5, 200: 12:30, d: 2024-01-01, e: 007, f: 'true', g: True, h: ~}"
    expected = {"a": "no", "b": 2.5, "200": "12:30", "d": "2024-01-01", "e": "007", "f": "true", "g": True, "h": None}
    assert parsing.parse(text)["x"] == expected


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
MANY = {"openapi": "3.0.0", "paths": {f"/{n}": {"get": {}} for n in range(4001)}}
REFUSED = {
    "a page": ("<!doctype html>", "web page"),
    "broken JSON": ('{"openapi": "3.0.0",\n}', "line 2"),
    "broken YAML": ("openapi: 3.0.0\npaths:\n\t/x: 1", "line 3. Indent with spaces"),
    "Latin-1": ("openapi: é".encode("latin-1"), "UTF-8"),
    "binary": ("PK\3\4", "control characters"),
    "another format": ('{"info": {"_postman_id": 1}}', "not an OpenAPI document"),
    "prose": ("Hello", "not an OpenAPI document"),
    "Swagger 1": ('{"swagger": "1.2"}', "Version 1.2"),
    "only webhooks": ("openapi: 3.1.0\nwebhooks: {a: {}}", "webhooks"),
    "too large": (b" " * (parsing.MAX_BYTES + 1), "32 MB"),
    "too many values": ("[" + "[]," * 1_000_001 + "1]", "2,000,000 values"),
    "too many operations": (MANY, "4,001 operations"),
    "deep JSON": ("[" * 101 + "]" * 101, "nested"),
    "very deep JSON": ("[" * 500_000, "nested"),
    "deep YAML": ("a: " + "[" * 100 + "]" * 100, "nested"),
    "very deep YAML": ("a: " + "[" * 500_000, "nest"),
    "swelling aliases": (LAUGHS, "aliases"),
    "an alias inside itself": ("a: &a [*a]", "inside itself"),
}


@pytest.mark.parametrize(("source", "cause"), REFUSED.values(), ids=list(REFUSED))
def test_a_document_that_cannot_be_read_is_refused_with_the_cause(source, cause):
    with pytest.raises(ValueError, match=cause):
        read(source)


def test_references_that_multiply_are_cut_short(monkeypatch):
    schemas = {f"s{n}": {"properties": {key: {"$ref": f"#/d/s{n + 1}"} for key in "abcdefghi"}} for n in range(30)}
    operation = with_body({"$ref": "#/d/s0"}, d=schemas | {"s30": {}})
    assert (sent(operation, a={"b": {"c": {"d": 1}}})[1], len(operation.notes)) == (b'{"a":{"b":{"c":{"d":1}}}}', 1)
    monkeypatch.setattr("skillhub.tools.openapi.document.MAX_STEPS", 1000)
    with pytest.raises(ValueError, match="too complex"):
        with_body({"$ref": "#/d/s0"}, d=schemas | {"s30": {}})


def test_a_reference_may_point_anywhere_in_the_document():
    elsewhere = {"a/b c": [{"name": "q", "in": "query", "description": "Old"}]}
    operation = only({"parameters": [{"$ref": "#/d/a~1b%20c/0", "description": "New"}]}, d=elsewhere)
    assert operation.parameters["properties"]["q"]["description"] == "New"


FILE = {"type": "string", "format": "binary"}
PROBLEMS = [
    (lambda: with_body({"$ref": "https://b.example/pet.json"}), "outside this file"),
    (lambda: with_body({"$ref": "#/nowhere"}), "lacks"),
    (lambda: with_body({"$ref": "#/a"}, a={"$ref": "#/b"}, b={"$ref": "#/a"}), "only to itself"),
    (lambda: with_body({"properties": {"f": FILE}}, "multipart/form-data"), "a file in the field f"),
    (lambda: only({"servers": [{"url": "https://{tenant}.a.example"}]}), "no value"),
    (lambda: only({}, "head"), "HEAD"),
    (lambda: only({}, path=".b.example/x"), "start with /"),
    (lambda: only({"requestBody": {"required": True}}, "get"), "GET request has none"),
    (lambda: only({"parameters": [{"name": "s", "in": "cookie", "required": True}]}), "cookie"),
    (lambda: only({"security": [{"m": []}]}, components={"securitySchemes": {"m": {"type": "mutualTLS"}}}), "sign-in"),
]


@pytest.mark.parametrize(("operation", "cause"), PROBLEMS)
def test_an_operation_that_cannot_be_a_tool_says_why(operation, cause):
    assert cause in operation().problem


def test_bodies_of_other_shapes():
    assert sent(with_body(TEXTS), body=["a"])[1] == b'["a"]'
    assert sent(with_body({"type": "object"}), body={"a": 1})[1] == b'{"a":1}'
    assert sent(with_body({}, "text/plain; charset=utf-8"), body="a")[1] == b"a"
    assert sent(only({}))[1] is None
    overlapping = {"oneOf": [{"properties": {"a": {"type": ["string", "null"]}}}, {"properties": {"b": {"const": 1}}}]}
    assert sent(with_body(overlapping), body={"a": None})[1] == b'{"a":null}'
    form = {"properties": {"tags": TEXTS, "meta": {"type": "object"}, "n": {"type": "string", "enum": [1]}}}
    operation = with_body(form, "application/x-www-form-urlencoded", {"meta": {"style": "deepObject"}})
    assert sent(operation, tags=["a", "b"], meta={"k": 1}, n="1")[1] == b"tags=a&tags=b&meta%5Bk%5D=1&n=1"


SWAGGER = {
    "swagger": "2.0",
    "host": "a.example",
    "basePath": "/v2/",
    "schemes": ["http", "https"],
    "securityDefinitions": {"login": {"type": "basic"}},
    "parameters": {"pet": {"name": "pet", "in": "body", "schema": {"properties": {"age": {"type": "integer"}}}}},
    "paths": {
        "/pets/{pet id}": {
            "get": {
                "parameters": [
                    {"name": "a", "in": "query", **TEXTS},
                    {"name": "b", "in": "query", "collectionFormat": "multi", **TEXTS},
                    {"name": "c", "in": "query", "collectionFormat": "pipes", **TEXTS},
                ]
            },
            "post": {
                "parameters": [
                    {"name": "name", "in": "formData", "type": "string", "required": True},
                    {"name": "photo", "in": "formData", "type": "file"},
                ]
            },
            "put": {"parameters": [{"$ref": "#/parameters/pet"}]},
        }
    },
}


def test_swagger_2():
    pets, both = read(SWAGGER), ["x", "y"]
    get, post, put = pets.operations
    assert (pets.servers[0], pets.schemes[0].line("a:b")) == ("https://a.example/v2", "Authorization: Basic YTpi")
    assert sent(get, pet_id="1", a=both, b=both, c=both)[0] == "/pets/1?a=x,y&b=x&b=y&c=x%7Cy"
    assert (sent(post, pet_id="1", name="a b")[1], "photo" in post.notes[0]) == (b"name=a%20b", True)
    assert sent(put, pet_id="1", age=3)[1] == b'{"age":3}'


@pytest.mark.parametrize(
    ("top", "at", "server"),
    [
        ({"servers": [{"url": "/v3"}]}, "https://a.example/docs/api.json?key=1", "https://a.example/v3"),
        ({"servers": [{"url": "./v3/"}]}, "https://a.example/docs/api.json", "https://a.example/docs/v3"),
        ({}, "https://a.example/docs/api.json", "https://a.example"),
        ({"servers": [{"url": "/v3"}]}, "", "/v3"),
        ({"servers": [{"url": "https://{tenant}.a.example"}]}, "", "https://{tenant}.a.example"),
        ({"openapi": "2.0", "basePath": "/v1"}, "http://a.example:81/api.json", "http://a.example:81/v1"),
    ],
)
def test_the_server(top, at, server):
    assert read({"openapi": "3.0.0", "paths": {"/x": {"get": {}}}} | top, at).servers == [server]


def places_in(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places_in(node[key])


@pytest.mark.parametrize("original", [json.loads(AS_JSON), SWAGGER], ids=["OpenAPI 3", "Swagger 2"])
def test_whatever_is_wrong_with_a_document_what_it_offers_is_a_valid_tool(original):
    chance, offered = random.Random(1), 0
    rubbish = [
        None,
        True,
        -1,
        1e999,
        "",
        "\0\ud800",
        "{",
        "http://[",
        [],
        [[]],
        [{}],
        {},
        {"$ref": "#/paths"},
        {"$ref": []},
    ]
    for _ in range(120):
        for holder, key in chance.sample(list(places_in(document := json.loads(json.dumps(original)))), 3):
            holder[key] = copy.deepcopy(chance.choice(rubbish))
        try:
            operations = read(document).operations
        except ValueError:
            continue
        offered += sum(bool(checked_schema(each.parameters)) for each in operations if not each.problem)
    assert offered > 150
