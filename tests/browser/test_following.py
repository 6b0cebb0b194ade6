from contextlib import closing

from playwright.sync_api import expect

from tests.browser.steps import button
from tests.support.people import Clerk, cookie
from tests.support.sources import Host, skill


def test_a_maintainer_follows_a_repository_mends_a_mistake_and_undoes_a_removal(window, new_hub, tmp_path):
    hub = new_hub({"SKILLHUB_INTERNAL_HOSTS": "127.0.0.1"})
    with closing(Host()) as host, closing(Clerk(hub.start())) as clerk:
        host.reset(tmp_path / "git")
        repo, ada, page = host.repository(), clerk.add(), window.new_page()
        web = skill("web", more="allowed-tools: http_fetch\n")
        repo.commit({"skills/web/SKILL.md": web, "skills/tone/SKILL.md": skill("tone"), "skills/bad/SKILL.md": ""})
        session = cookie(ada.pages, "session")
        window.add_cookies([{"name": session.name, "value": session.value, "url": hub.url}])
        page.goto(f"{hub.url}/teams/{ada.ok('POST', 'teams', {'name': 'Acme'})['id']}/mirrors")

        page.get_by_label("Address").fill(repo.url)
        page.get_by_text("Branch, folder, token and schedule").click()
        page.get_by_label("Folder").fill("../skils")
        button(page, "Follow").click()
        expect(page.get_by_role("alert")).to_contain_text("The folder has")
        expect(page.get_by_label("Address")).to_have_value(repo.url)
        page.get_by_label("Folder").fill("skils")
        page.keyboard.press("Enter")
        expect(page.get_by_text('It has no folder "skils"')).to_be_visible()
        page.get_by_label("Folder").fill("skills")
        button(page, "Save").click()
        rows = page.get_by_role("list", name="Skills").get_by_role("listitem")
        expect(rows).to_contain_text(["Could not be read", "Waiting for review", "In the library"])

        repo.commit({"skills/tone/SKILL.md": None})
        button(page, "Check now").click()
        expect(rows.filter(has_text="tone")).to_contain_text("Gone from the source")
        button(page, "Pause").click()
        button(page, "Remove").click()
        expect(page.get_by_text("Acme follows nothing yet")).to_be_visible()
        button(page, "Undo").click()
        expect(page.get_by_role("listitem").filter(has_text="acme/skills")).to_contain_text("Paused")
