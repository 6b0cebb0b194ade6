"""What an address means, as people paste it. Nothing here touches the network."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from django.conf import settings

from skillhub.transfer import addresses, github

_SSH = re.compile(r"ssh://(?:\w+@)?([^/:]+)(?::\d+)?/|\w+@([\w.-]+):(?!\d+/)")
# A folder's page on GitLab, on Gitea and Forgejo, and on Bitbucket.
_PAGE = re.compile(
    r"(.+?)/(?:-/(?:tree|blob)|src/(?:branch|tag|commit))/(.+)|(https://bitbucket\.org/[^/]+/[^/]+)/src/(.+)"
)
_KEY = re.compile(r"[^\W_]{20}|[0-9a-f-]{36}")


@dataclass(frozen=True)
class Place:
    """Where to read. If it is a repository, `git_url` is its address."""

    url: str = field(repr=False)
    token: str = field(default="", repr=False)
    ref: str = ""
    folder: str = ""

    @property
    def git_url(self) -> str:
        return self._split()[0]

    @property
    def steps(self) -> tuple[str, ...]:
        """From the address of a page in a repository: a branch, tag or commit, and then a path."""
        return self._split()[1]

    @property
    def is_surely_git(self) -> bool:
        return bool(github.place_of(self.url) or self.steps) or self.git_url.endswith(".git")

    def label(self, *, is_git: bool) -> str:
        """Tells sources apart and holds no secret. Any path but a repository's may be a secret."""
        page, parts = github.place_of(self.url), urlsplit(self.git_url)
        name = page.label.lower() if page else parts.netloc.lower() + unquote(parts.path).removesuffix(".git")
        if not page and (not is_git or _KEY.search(parts.path)):
            name = addresses.identity_of(self.url.rstrip("/"))
        within = " ".join(filter(None, ["/".join(self.steps), self.ref, self.folder and f"{self.folder}/"]))
        return (f"{name} ({within})" if within else name)[:300]

    def _split(self) -> tuple[str, tuple[str, ...]]:
        if page := github.place_of(self.url):
            return f"{settings.GITHUB_URL}/{page.repository}.git", page.steps
        url = urlsplit(self.url)._replace(query="", fragment="").geturl().rstrip("/")
        if not (found := _PAGE.fullmatch(url)):
            return url, ()
        steps = tuple(filter(None, unquote(found[2] or found[4]).split("/")))
        return found[1] or found[3], steps[:-1] if steps[1:] and steps[-1].lower() == "skill.md" else steps


def parted(typed: str, token: str) -> tuple[str, str]:
    """The address as a URL without credentials, or "" if it is none, and the token with any that it held."""
    words = [word.strip("\"'<>`") for word in typed.split()] or [""]
    # It may be a whole command, such as `git clone …` or `npx skills add …`.
    word = next((word for word in words if "/" in word), words[0])
    if ssh := _SSH.match(word):
        word = f"https://{ssh[1] or ssh[2]}/{word[ssh.end() :]}"
    if not (url := addresses.whole(word)):
        return "", token
    parts = urlsplit(url)
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    if _KEY.search(user) and not password:  # A token may stand in the user's place.
        user, password = "", user
    secret = token or password
    token = f"{user}:{secret}" if user and secret and ":" not in token else secret
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl(), token
