"""A prompt for each skill, which clients offer as a command."""

import mcp_types as types

from skillhub.feeds.mcp import shelf
from skillhub.feeds.mcp.resources import UNCACHED
from skillhub.feeds.mcp.tools import files_note
from skillhub.feeds.models import Feed
from skillhub.skillformat import fill_arguments
from skillhub.skillformat.paths import MAIN_FILE

REQUEST = types.PromptArgument(name="request", description="What to do with this skill.", required=False)


def list_prompts(feed: Feed, params: types.PaginatedRequestParams | None) -> types.ListPromptsResult:
    listed = shelf.packages(feed, skill__user_invocable=True).select_related("skill")
    packages, cursor = shelf.page(listed.only("name", "description", "skill__name"), params)
    prompts = [
        types.Prompt(name=each.name, title=each.skill.name, description=each.description, arguments=[REQUEST])
        for each in packages
    ]
    return types.ListPromptsResult(prompts=prompts, next_cursor=cursor, **UNCACHED)


def get_prompt(feed: Feed, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    package = shelf.find(feed, params.name, skill__user_invocable=True)
    instructions = package.rewritten[MAIN_FILE].partition("\n---\n")[2].strip() or package.description
    request = (params.arguments or {}).get(REQUEST.name, "").strip()
    filled = fill_arguments(instructions, request)
    parts = [filled, files_note(package), request if filled == instructions else ""]
    message = types.PromptMessage(role="user", content=types.TextContent(text="\n\n".join(filter(None, parts))))
    return types.GetPromptResult(description=package.description, messages=[message])
