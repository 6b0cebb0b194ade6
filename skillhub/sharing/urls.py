from django.urls import path

from skillhub.sharing.views import behaviour, catalogue, curating, files, forks, proposing, reviews, skills

SKILL, VERSION = "library/<int:shared_skill_id>", "library/<int:shared_skill_id>/versions/<int:number>"

app_name = "sharing"
urlpatterns = [
    path("library", catalogue.library, name="library"),
    path(SKILL, skills.overview, name="skill"),
    path(f"{SKILL}/follow", skills.follow, name="follow"),
    path(f"{SKILL}/versions", skills.versions, name="versions"),
    path(VERSION, skills.versions, name="version"),
    path(f"{VERSION}/file", files.of_version, name="file"),
    path(f"{VERSION}/pin", skills.pin, name="pin"),
    path(f"{VERSION}/accept", skills.accept, name="accept"),
    path(f"{VERSION}/roll-back", curating.roll_back, name="roll-back"),
    path(f"{SKILL}/settings", curating.settings, name="settings"),
    path(f"{SKILL}/recommend", curating.recommend, name="recommend"),
    path(f"{SKILL}/withdraw", curating.withdraw, name="withdraw"),
    path(f"{SKILL}/reinstate", curating.reinstate, name="reinstate"),
    path(f"{SKILL}/fork", forks.fork, name="fork"),
    path("skills/<int:skill_id>/upstream", forks.upstream, name="upstream"),
    path("skills/<int:skill_id>/upstream/<int:number>", forks.take, name="take-upstream"),
    path("skills/<int:skill_id>/publish", proposing.publish, name="publish"),
    path(f"{SKILL}/edit", proposing.edit, name="edit"),
    path("drafts/<uuid:draft_id>/propose", proposing.propose_draft, name="propose-draft"),
    path("drafts/<uuid:draft_id>/catch-up", proposing.catch_up, name="catch-up"),
    path("reviews", reviews.inbox, name="reviews"),
    path("proposals/<int:proposal_id>", reviews.proposal, name="proposal"),
    path("proposals/<int:proposal_id>/behaviour", behaviour.progress, name="behaviour"),
    path("proposals/<int:proposal_id>/behaviour/run", behaviour.run, name="run-tests"),
    path("proposals/<int:proposal_id>/file", files.of_proposal, name="proposal-file"),
    path("proposals/<int:proposal_id>/revise", proposing.revise, name="revise"),
]
