"""The Skills extension, and the same files as plain resources."""

import base64
import mimetypes
from typing import Any
from urllib.parse import quote, unquote

import mcp_types as types
from mcp.extensions.skills import types as skills

from skillhub.feeds.mcp import shelf
from skillhub.feeds.models import Feed, Package
from skillhub.library.files import as_text
from skillhub.skillformat.paths import MAIN_FILE

# No cache may hand a reply to someone else, nor outlast a withdrawal.
UNCACHED: dict[str, Any] = {"cache_scope": "private", "ttl_ms": 0}


def list_skills(feed: Feed, params: skills.ListSkillsRequestParams) -> skills.ListSkillsResult:
    packages, cursor = _page(feed, params)
    return skills.ListSkillsResult(skills=[_entry(feed, each) for each in packages], next_cursor=cursor, **UNCACHED)


def get_skill(feed: Feed, params: skills.GetSkillRequestParams) -> skills.GetSkillResult:
    package, path = _located(feed, params.uri)
    if path != MAIN_FILE:
        raise shelf.invalid(f"A skill's address ends in /{MAIN_FILE}.")
    return skills.GetSkillResult(skill=_entry(feed, package), **UNCACHED)


def list_resources(feed: Feed, params: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
    packages, cursor = _page(feed, params)
    resources = [
        types.Resource(
            uri=_uri(feed, package, path),
            name=package.name if path == MAIN_FILE else f"{package.name}/{path}",
            description=package.description if path == MAIN_FILE else None,
            mime_type=_media_type(path),
            size=size,
        )
        for package in packages
        for path, (_, size) in package.manifest.items()
    ]
    return types.ListResourcesResult(resources=resources, next_cursor=cursor, **UNCACHED)


def read_resource(feed: Feed, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    package, path = _located(feed, params.uri)
    data, about = shelf.read(package, path), dict[str, Any](uri=params.uri, mime_type=_media_type(path))
    if (text := as_text(data)) is not None:
        return types.ReadResourceResult(contents=[types.TextResourceContents(text=text, **about)], **UNCACHED)
    blob = base64.b64encode(data).decode()
    return types.ReadResourceResult(contents=[types.BlobResourceContents(blob=blob, **about)], **UNCACHED)


def _page(feed: Feed, params: types.PaginatedRequestParams | None) -> tuple[list[Package], str | None]:
    listed = shelf.packages(feed, fits_mcp=True).defer("rewritten")
    return shelf.page(listed, params, files=lambda package: len(package.manifest))


def _entry(feed: Feed, package: Package) -> skills.Skill:
    resources = [
        skills.SkillResource(uri=_uri(feed, package, path), digest=f"sha256:{digest}", size=size)
        for path, (digest, size) in package.manifest.items()
    ]
    return skills.Skill(uri=_uri(feed, package, MAIN_FILE), frontmatter=package.frontmatter, resources=resources)


def _uri(feed: Feed, package: Package, path: str) -> str:
    return f"skill://{feed.label}/{package.name}/{quote(path)}"


def _located(feed: Feed, uri: str) -> tuple[Package, str]:
    if not uri.startswith(root := f"skill://{feed.label}/"):
        raise shelf.invalid(f"The addresses of this library start with {root}.")
    name, _, path = uri.removeprefix(root).partition("/")
    return shelf.find(feed, name, fits_mcp=True), unquote(path)


def _media_type(path: str) -> str | None:
    return "text/markdown" if path.lower().endswith(".md") else mimetypes.guess_type(path)[0]
