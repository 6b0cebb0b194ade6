import pytest

from skillhub.tools import lifecycle
from skillhub.tools.sandbox import actions as sandbox
from tests.shared_tools.steps import audited, own_tool


@pytest.fixture
def row(ada):
    return own_tool(ada, "https://a.example/PLANTED?key=PLANTED", headers="X-Key: PLANTED\n?k=PLANTED").row


def test_the_api_lists_and_reads_own_tools_without_secrets(ada, bo, row):
    listed, read = ada.api("get", "tools"), ada.api("get", f"tools/{row.pk}").json()
    assert listed.json() == {"items": [read], "count": 1}
    assert (read["origin"], read["header_names"]) == ("https://a.example", ["X-Key", "?k"])
    assert "PLANTED" not in listed.text
    assert bo.api("get", "tools").json()["count"] == 0
    assert {bo.api(method, f"tools/{row.pk}", {}).status_code for method in ("get", "delete")} == {404}
    assert ada.api("post", "tools", {"name": "second", "url": "https://b.example"}).status_code == 200


def test_a_change_keeps_what_it_leaves_out_but_moves_no_secret(ada, row):
    def change(**body):
        return ada.api("put", f"tools/{row.pk}", body)

    saved = row.url, row.headers
    assert change(method="delete").json()["risky"]
    assert "never go to another server" in change(url=" https://b.example/").json()["detail"]
    assert "letters, digits" in change(name="a b").json()["detail"]
    row.refresh_from_db()
    assert (row.url, row.headers, row.version) == (*saved, 2)
    assert change(url="https://b.example/", headers={}).json()["header_names"] == []


def test_each_change_to_a_tool_is_audited_by_name(ada, row):
    for body in ({"name": "trace"}, {}):
        ada.api("put", f"tools/{row.pk}", body)
    assert ada.api("delete", f"tools/{row.pk}").status_code == 204
    ada.client.post(f"/tools/{row.pk}/restore")
    command = sandbox.create_tool(sandbox.Definition("greet", "echo hi"), actor=ada)
    sandbox.change_tool(command, sandbox.Definition("greet", "echo hello"))
    lifecycle.delete_tool(command)
    lifecycle.restore_tool(command)
    assert ada.api("post", "tools", {"name": "greet", "url": "https://a.example"}).status_code == 422
    verbs, names = ["created", "changed", "deleted", "restored"] * 2, ["track", *["trace"] * 3, *["greet"] * 4]
    assert audited("tool") == [("ada", *pair) for pair in zip(verbs, names, strict=True)]
