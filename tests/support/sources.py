"""Sources to follow, on loopback: repositories behind the real `git http-backend`, and a skills index."""

import asyncio
import hashlib
import io
import json
import os
import subprocess
import zipfile

from aiohttp import web

from tests.support.servers import LoopbackServer, Received

_GIT = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
_GIT |= {f"GIT_{who}_{what}": "ada@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def skill(name, body="Be brief.", more=""):
    return f"---\nname: {name}\ndescription: About {name}.\n{more}---\n{body}\n"


class Repository:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        folder.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *words, stdin=b""):
        done = subprocess.run(["git", *words], cwd=self.folder, env=_GIT, input=stdin, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self, files):
        """None removes a file."""
        for path, content in files.items():
            (file := self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")


class Host(LoopbackServer):
    """Serves `files` by path, with ETags, and the repositories under `root`."""

    def __init__(self):
        self.reset(None)
        super().__init__()

    def reset(self, root):
        self.root, self.received, self.files = root, [], {}
        self.authorization, self.moved_to, self.speaks_version_2 = None, None, True

    def repository(self, name="acme/skills.git"):
        return Repository(self.root / name, f"{self.origin}/{name}")

    def index(self, base, skills, version="0.2.0"):
        """Each skill is the text of its SKILL.md, or its files. Returns the document, for a test to spoil."""
        folder, entries = f"{base}/.well-known/{'agent-skills' if version == '0.2.0' else 'skills'}", []
        for name, content in skills.items():
            entry, files = {"name": name, "description": name}, content
            if version == "0.1.0":
                files = {"SKILL.md": content} if isinstance(content, str) else content
                self.files |= {f"{folder}/{name}/{path}": text.encode() for path, text in files.items()}
                entries.append(entry | {"files": list(files)})
                continue
            kind, data = ("skill-md", content.encode()) if isinstance(content, str) else ("archive", _zip(files))
            self.files[f"{folder}/{name}"] = data
            entries.append(entry | {"type": kind, "url": name, "digest": f"sha256:{hashlib.sha256(data).hexdigest()}"})
        schema = {"$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json"} if version == "0.2.0" else {}
        self.files[f"{folder}/index.json"] = document = schema | {"skills": entries}
        return document

    async def handle(self, request):
        body = await request.read()
        self.received.append(Received(request.method, request.raw_path, request.headers, body))
        if self.authorization and request.headers.get("Authorization") != self.authorization:
            return web.Response(status=401)
        if self.moved_to:
            return web.Response(status=301, headers={"Location": self.moved_to + request.raw_path})
        if (data := self.files.get(request.path)) is None:
            return await asyncio.to_thread(self._git, request, body)
        if isinstance(data, int):
            return web.Response(status=data)
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        etag = f'"{hashlib.sha256(data).hexdigest()}"'
        if request.headers.get("If-None-Match") == etag:
            return web.Response(status=304)
        return web.Response(body=data, headers={"ETag": etag})

    def _git(self, request, body):
        cgi = {
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string,
            "CONTENT_TYPE": request.content_type,
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", "") if self.speaks_version_2 else "",
        }
        done = subprocess.run(["git", "http-backend"], env=_GIT | cgi, input=body, capture_output=True, check=False)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return web.Response(status=int(headers.pop("Status", "200")[:3]), headers=headers, body=content)


def _zip(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content)
    return packed.getvalue()
