import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import patient
from tests.support import chromium
from tests.support.people import cookie

FLAGS = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# Tests have requests refused and cut off on purpose, which the browser and htmx each note. The tour allows none.
FAILED_REQUEST = re.compile(
    r"Failed to load resource|WebSocket connection to|Response Status Error|htmx:(send|after)"
    r"|An unknown error occurred when fetching the script"  # The service worker's.
)
expect.set_options(timeout=60_000)


def is_a_problem(line):
    is_lost_file = "status of 404" in line.text and "/static/" in line.location["url"]
    is_error = line.type == "error" and not FAILED_REQUEST.match(line.text)
    return is_lost_file or is_error or "Content Security Policy" in line.text


# Playwright keeps an event loop running in this thread, which other tests must not find there.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium.on_path(), args=FLAGS)


@pytest.fixture
def window(browser):
    """A new browser profile. An error in its console or a breach of the content security policy fails the test."""
    context, problems = patient(browser.new_context(permissions=["clipboard-read", "clipboard-write"])), []
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("console", lambda line: is_a_problem(line) and problems.append(line.text))
    yield context
    context.close()
    assert problems == []


@pytest.fixture
def page(window, ada):
    """Ada's new chat."""
    session = cookie(ada.pages, "session")
    window.add_cookies([{"name": session.name, "value": session.value, "url": ada.hub.url}])
    page = window.new_page()
    page.goto(ada.hub.url)
    return page
