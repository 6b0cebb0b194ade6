"""The library's pages, as a browser without scripts uses them."""

import html
import re

from skillhub.library.models import Draft
from skillhub.sharing.models import Proposal


def text(name="Tone", body="Be brief.", tools=""):
    listed = f"allowed-tools: [{tools}]\n" if tools else ""
    return f"---\nname: {name}\ndescription: About {name}.\n{listed}---\n{body}\n"


def words(reply):
    """What the main part of the page says, and its notices."""
    main = reply.text.partition("<main")[2].partition(">")[2] or reply.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


def read(user, path, /, **query):
    reply = user.client.get(path, query, follow=True)
    assert reply.status_code == 200
    return words(reply)


def post(user, path, **fields):
    return user.client.post(path, fields, follow=True)


def hidden(user, path, name):
    return re.search(rf'name="{name}" value="([^"]*)"', user.client.get(path).text)[1]


def names(user, path="/library", **query):
    return re.findall(r'<a class="name" href="[^"]*">([^<]*)</a>', user.client.get(path, query, follow=True).text)


def submit(user, path, **fields):
    """Looks at what would be shared, and proposes it."""
    post(user, path, seen=hidden(user, path, "seen"), **fields)
    return Proposal.objects.first()


def open_draft(user, path):
    return Draft.objects.get(pk=user.client.get(path).url.rpartition("/")[2])


def press_propose(user, draft, source):
    return user.client.post(f"/drafts/{draft.pk}/save", {"pane": "source", "text": source})
