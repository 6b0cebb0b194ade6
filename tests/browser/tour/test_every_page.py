"""No page breaks a rule of axe-core, scrolls sideways on a phone, or has anything to say in the console."""

import re
from types import SimpleNamespace

import pytest

from tests.browser.steps import create_administrator
from tests.browser.tour import stops
from tests.browser.tour.inspecting import faults_of
from tests.support.people import cookie
from tests.support.processes import eventually

pytestmark = pytest.mark.parametrize("mode", ["embedded"])
SIGNED_IN = "signed-in", "member", "maintainer", "owner", "admin"


class Visitor:
    def __init__(self, window, instance, person=None):
        self.instance, self.window, self.said = instance, window, []
        if person:
            session = cookie(person.pages, "session")
            window.add_cookies([{"name": session.name, "value": session.value, "url": instance.hub.url}])
        self.page = window.new_page()
        self.page.on("console", self._hear)
        self.page.on("dialog", lambda leaving: leaving.accept())

    def _hear(self, line):
        is_own_status = line.text.startswith("Failed to load resource") and line.location["url"] == self.address
        if line.type == "error" and not is_own_status:
            self.said.append(f"console: {line.text} {line.location['url']}")

    def _address(self, stop):
        return self.instance.hub.url + stop.address.format(**self.instance.ids)

    def pages_among(self, routes):
        """Leaves out downloads, parts of pages and redirects, whose target is a route too."""
        for stop in routes:
            reply = self.window.request.get(self._address(stop), max_redirects=0)
            assert reply.status < 404 or reply.status == 405 or stop.name in stops.MISSING, f"Furnish {stop.name}."
            if reply.body().lstrip().lower().startswith(b"<!doctype") and reply.status != 405:
                yield stop

    def go(self, stop):
        self.address = self._address(stop)
        assert self.page.goto(self.address).ok or stop.name in stops.MISSING, stop.name
        stop.then(self.page)

    def faults(self, route):
        found = []
        for stop in route:
            self.go(stop)
            found += [f"{stop.name}: {fault}" for fault in faults_of(self.page) + self.said]
            self.said.clear()
        return "\n".join(found)


@pytest.fixture
def ada(window, instance, mode):
    """An administrator who owns a team and one of everything."""
    return Visitor(window, instance, instance.ada)


def test_every_page_with_something_on_it(ada):
    pages = list(ada.pages_among(stops.of_routes(*SIGNED_IN)))
    assert len(pages) > 80
    assert not ada.faults(pages)


def test_every_page_of_a_newcomer_with_nothing(window, instance, mode):
    newcomer = Visitor(window, instance, instance.newcomer)
    lists = [stop for stop in stops.of_routes("signed-in") if not stop.name.endswith(stops.ALWAYS_THE_SAME)]
    assert not newcomer.faults([*newcomer.pages_among(lists), stops.FORBIDDEN])


def test_every_page_of_a_stranger(window, instance, mode):
    stranger = Visitor(window, instance)
    assert not stranger.faults([*stranger.pages_among(stops.of_routes("anyone")), *stops.SIGNED_OUT])


@pytest.mark.parametrize("states", [stops.CHATS, stops.OTHER_ROWS, stops.ERRORS], ids=["chats", "others", "errors"])
def test_states_that_have_no_route(ada, states):
    assert not ada.faults(states)


def test_the_pages_for_failures(ada):
    assert not ada.faults(stops.FAILURES)


def test_the_first_run(window, new_hub, mode):
    visitor = Visitor(window, SimpleNamespace(hub=(hub := new_hub().start()), ids={}))
    assert not visitor.faults([stops.Stop("set-up", eventually(lambda: re.search(r"/setup\?code=\w+", hub.log))[0])])
    create_administrator(visitor.page, hub)
    assert not visitor.faults([stops.Stop("no model yet", "/"), stops.Stop("no models", "/models")])


def test_the_tour_notices_each_kind_of_fault(ada):
    spoil = """() => {
      const sheet = document.querySelector(".sheet");
      const add = (name, style) => Object.assign(sheet.appendChild(document.createElement(name)), { style });
      add("input", "");
      add("p", "color: #222").append("Too dark for the dark");
      add("hr", "width: 500px");
      console.error("Failed to load resource: as a test");
    }"""
    faults = ada.faults([stops.Stop("spoilt", "/teams", lambda page: page.evaluate(spoil))])
    for fault in ("(light, 1280px) label", "(dark, 1280px) color-contrast", "too wide", "console: Failed"):
        assert fault in faults
