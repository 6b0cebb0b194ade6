"""Two tools, for clients that know nothing of skills."""

import mcp_types as types
from mcp.shared.exceptions import MCPError
from pydantic import BaseModel, Field, ValidationError

from skillhub.feeds.mcp import shelf
from skillhub.feeds.mcp.resources import UNCACHED
from skillhub.feeds.models import Feed, Package
from skillhub.library import search
from skillhub.library.files import as_text
from skillhub.library.models import Skill
from skillhub.skillformat.paths import MAIN_FILE

MATCHES_A_PAGE, FILES_NAMED, CHARACTERS_A_READ = 20, 100, 40_000


class SearchSkills(BaseModel):
    """Search the team's skills by name, description and text. Gives names to pass to read_skill."""

    query: str = Field("", description="A few keywords, all of which must occur. Leave it empty to list every skill.")
    offset: int = Field(0, ge=0, le=10**9, description="How many matches to skip.")

    def run(self, feed: Feed) -> str:
        offered = shelf.packages(feed, skill__model_invocable=True)
        matches = search.matching(Skill.objects.filter(pk__in=offered.values("pk")), self.query)
        end = self.offset + MATCHES_A_PAGE
        rows = list(matches.values_list("package__name", "name", "package__description")[self.offset : end + 1])
        lines = [" ".join(f"{name} ({title}): {about}".split()) for name, title, about in rows[:MATCHES_A_PAGE]]
        if len(rows) > MATCHES_A_PAGE:
            lines.append(f"[There are more. Search again with offset={end}.]")
        return "\n".join(lines) or "No skill matches. Try fewer or other words."


class ReadSkill(BaseModel):
    """Read a skill's instructions, or one of the text files that come with it."""

    name: str = Field(description="As search_skills gives it, before the brackets.")
    path: str = MAIN_FILE
    offset: int = Field(0, ge=0, description="How many characters to skip.")

    def run(self, feed: Feed) -> str:
        # A skill that only its user may start is a prompt. The files that it names are still the model's to read.
        wanted = {"skill__model_invocable": True} if self.path == MAIN_FILE else {}
        package = shelf.find(feed, self.name, **wanted)
        if (text := as_text(shelf.read(package, self.path))) is None:
            raise shelf.invalid("This file is not text. Read it as a resource.")
        end = self.offset + CHARACTERS_A_READ
        if end < len(text):
            note = f"[The file has {len(text):,} characters. Read on with offset={end}.]"
        else:
            note = files_note(package) if self.path == MAIN_FILE else ""
        return "\n".join(filter(None, [text[self.offset : end], note]))


TOOLS: dict[str, type[SearchSkills | ReadSkill]] = {"search_skills": SearchSkills, "read_skill": ReadSkill}
_READS = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
_LISTED = [
    types.Tool(name=name, description=tool.__doc__, input_schema=tool.model_json_schema(), annotations=_READS)
    for name, tool in TOOLS.items()
]


def files_note(package: Package) -> str:
    paths = [path for path in package.manifest if path != MAIN_FILE]
    more = f", and {len(paths) - FILES_NAMED} more" if len(paths) > FILES_NAMED else ""
    return f"[Files of {package.name}, for read_skill: {', '.join(paths[:FILES_NAMED])}{more}]" if paths else ""


def list_tools(_: Feed, __: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=_LISTED, **UNCACHED)


def call_tool(feed: Feed, params: types.CallToolRequestParams) -> types.CallToolResult:
    """A failure is a result, so that the model reads it and can put its call right."""
    if params.name not in TOOLS:
        raise shelf.invalid(f"The tools here are {' and '.join(TOOLS)}.")
    try:
        text, failed = TOOLS[params.name].model_validate(params.arguments or {}).run(feed), False
    except ValidationError as error:
        text, failed = " ".join(f"{each['loc'][0]}: {each['msg']}." for each in error.errors()), True
    except MCPError as error:
        text, failed = error.message, True
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)
