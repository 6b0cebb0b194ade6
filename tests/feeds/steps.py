"""Another agent, which has a secret and no session."""

import hashlib
import io
import json
import zipfile

from django.test import Client

from tests.support.files import body_of

INDEX = "/feed/.well-known/agent-skills/index.json"
MARKETPLACE = "/feed/marketplace.json"
HTTPS = "https://hub.example.com"


def skill(name, body="Be brief.", about="Helps.", more=""):
    return f"---\nname: {name}\ndescription: {json.dumps(about, ensure_ascii=False)}\n{more}---\n{body}\n"


def unzipped(address, digest):
    download = Client().get(address)
    assert download.status_code == 200, download.content
    data = body_of(download)
    assert hashlib.sha256(data).hexdigest() == digest.removeprefix("sha256:")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


class Agent:
    def __init__(self, user, team, name="Laptop"):
        made = user.api("post", f"teams/{team.pk}/feeds", {"name": name}).json()
        self.id, self.secret, self.use = made["id"], made["secret"], made["use"]
        self.root = f"skill://acme-skillhub-{team.pk}"
        self.client = Client(headers={"Authorization": f"Bearer {self.secret}"}, enforce_csrf_checks=True)

    def index(self):
        return {entry["name"]: entry for entry in self.client.get(INDEX).json()["skills"]}

    def files(self, name):
        entry = self.index()[name]
        return unzipped(entry["url"], entry["digest"])

    def plugins(self):
        return {entry["name"]: entry["source"] for entry in self.client.get(MARKETPLACE).json()["plugins"]}

    def plugin_files(self, name):
        source = self.plugins()[name]
        return unzipped(source["url"], source["sha256"])

    def post(self, method, params=None, **headers):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        return self.client.post(
            "/feed/mcp", message, "application/json", headers={"Accept": "application/json", **headers}
        )

    def ask(self, method, **params):
        reply = self.post(method, params).json()
        return reply.get("result") or reply["error"]

    def call(self, tool, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        return "Failed: " * result.get("isError", False) + result["content"][0]["text"]

    def statuses(self):
        return {self.client.get(INDEX).status_code, self.post("tools/list").status_code}
