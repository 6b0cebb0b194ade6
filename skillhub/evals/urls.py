from django.urls import path

from skillhub.evals.views import cases, runs, turns

DRAFT = "drafts/<uuid:draft_id>/tests"

app_name = "evals"
urlpatterns = [
    path("skills/<int:skill_id>/tests", cases.of_skill, name="skill"),
    path(DRAFT, cases.of_draft, name="draft"),
    path(f"{DRAFT}/case", cases.write, name="case"),
    path(f"{DRAFT}/messages", cases.add_messages, name="add-messages"),
    path(f"{DRAFT}/remove", cases.remove, name="remove"),
    path(f"{DRAFT}/put-back", cases.put_back, name="put-back"),
    path(f"{DRAFT}/import", cases.take_in, name="import"),
    path(f"{DRAFT}/save", cases.save, name="save"),
    path("turns/<int:turn_id>/case", turns.make_case, name="from-turn"),
    path("tests/<uuid:test_run_id>", runs.show, name="run"),
    path("tests/<uuid:test_run_id>/cancel", runs.cancel, name="cancel"),
    path("tests/<uuid:test_run_id>/cases/<int:number>", runs.result, name="result"),
]
