"""What a token, a session or a password opens."""

from django.test import Client

from skillhub.accounts import resets
from skillhub.chat import actions
from tests.support.processes import PASSWORD


def test_someone_elses_skill_cannot_be_listed_or_pinned(call, join):
    bo, skill = join("bo"), call.skill_version.skill_id
    assert bo.api("get", "skills?q=diary").json() == {"items": [], "count": 0}
    assert bo.api("post", "chats", {"skills": [skill]}).status_code == 404
    assert bo.client.post(f"/chats/{actions.create_chat(actor=bo).pk}/pins/{skill}", {"pinned": 1}).status_code == 404


def test_a_session_does_not_open_the_api_nor_a_deactivated_users_token(ada):
    assert ada.client.get("/api/v1/skills", headers={"Authorization": ""}).status_code == 401
    ada.is_active = False
    ada.save()
    assert ada.api("get", "skills").status_code == 401


def test_guessing_a_password_is_cut_short_for_that_address_alone(join):
    user = join("guessed")

    def sign_in(password, **where):
        return Client().post("/sign-in", {"username": user.email, "password": password}, **where)

    for _ in range(10):
        assert b"is wrong" in sign_in("guess").content
    assert b"Too many" in sign_in(PASSWORD).content
    assert sign_in(PASSWORD, REMOTE_ADDR="127.0.0.2").status_code == 302
    resets.reset(user, "a new long password", is_signed_in=False)
    assert sign_in("a new long password").status_code == 302


def test_a_wrong_verb_is_answered_in_json(ada):
    reply = ada.api("get", "chats")
    assert (reply.status_code, reply.json()) == (405, {"detail": "This address takes POST."})
