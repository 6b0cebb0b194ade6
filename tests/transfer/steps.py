"""What a user does on the import pages and at the command line."""

import html
import re
from unittest import mock

from click.testing import CliRunner

from skillhub import cli
from skillhub.library.access import own_skills
from skillhub.transfer.models import Import
from tests.transfer.samples import upload_parts


def words(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", response.text)).split())


def library(user):
    return {skill.slug: skill.version.text for skill in own_skills(user)}


class Visit:
    def __init__(self, user, response):
        self.client, self.url = user.client, response["Location"]

    @property
    def job(self):
        return Import.objects.get(pk=self.url.rpartition("/")[2])

    def column(self, name):
        return list(self.job.items.values_list(name, flat=True))

    def get(self, path="", /, **query):
        return self.client.get(self.url + path, query)

    def post(self, path, **fields):
        return self.client.post(self.url + path, fields)

    def read(self, **query):
        return words(self.get(**query))

    def confirm(self, *choices):
        self.post("/confirm", **{f"choice-{at}": choice for at, choice in enumerate(choices, 1)})
        return self


def upload(user, files):
    return Visit(user, user.client.post("/import/upload", upload_parts(files)))


def paste(user, text):
    return Visit(user, user.client.post("/import", {"text": text}))


def fetch(user, address):
    return Visit(user, user.client.post("/import", {"address": address}))


def run(*arguments):
    with mock.patch("skillhub.cli.skills.open_instance"):
        return CliRunner().invoke(cli.skillhub, list(map(str, arguments)), catch_exceptions=False)
