import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import chromium
from tests.support.people import cookie

FLAGS = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
expect.set_options(timeout=60_000)


# Playwright keeps an event loop running in this thread, which other tests must not find there.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium.on_path(), args=FLAGS)


@pytest.fixture
def window(browser):
    """A new browser profile. A script error or a breach of the content security policy fails the test."""
    context, problems = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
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
