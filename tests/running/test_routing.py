from tests.support import embedding_model
from tests.support.people import Clerk
from tests.support.processes import eventually


def test_the_model_is_fetched_on_first_need_and_a_worker_embeds_a_large_import(new_hub, model, service, tmp_path):
    embedding_model.serve(service)
    for number in range(45):
        (folder := tmp_path / "skills" / f"s{number}").mkdir(parents=True)
        about = f"Audits ledger {number}." if number else "Finds flights and books hotels."
        (folder / "SKILL.md").write_text(f"# Skill {number}\n{about}\n")
    settings = {"SKILLHUB_EMBEDDING_MODEL": embedding_model.REPOSITORY, "HF_ENDPOINT": service.origin}
    hub = new_hub({**settings, "SKILLHUB_MODEL_URL": model.url}).start()
    ada = (clerk := Clerk(hub)).add()
    assert service.received == []
    assert hub.run("import", "skills", "--user", ada.email, "--enable").returncode == 0
    eventually(lambda: all("by words and by meaning" in ada.pages.get("/skills/routing").text for _ in hub.urls), 60)
    for _ in hub.urls:
        model.will_say("Where to?")
        ada.chat().send("I need plane tickets and accommodation")
        assert "ACTIVE SKILL: Skill 0 " in model.system
    clerk.close()
    assert "Traceback" not in hub.log
