"""What an empty chat offers to someone with no skill switched on."""

import pytest
from django.utils import translation

from skillhub.chat import actions as chats
from skillhub.chat.models import Chat
from skillhub.chat.setup import Setup
from skillhub.chat.starters import offers
from skillhub.library import actions as library


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_each_offered_message_picks_its_own_skill(ada, language):
    ada.language = language
    ada.save()
    with translation.override(language):
        offered = offers(Setup(Chat(owner=ada)), ada)
    assert [each.skill.slug for each in offered] == ["reminders", "calendar", "contacts"]
    for each in offered:
        library.set_enabled(each.skill, True, actor=ada)
        chat = chats.create_chat(actor=ada)
        chats.send_message(chat, each.text)
        assert [skill["id"] for skill in chat.turns.get().skills] == [each.skill.pk]
        library.set_enabled(each.skill, False, actor=ada)


def test_a_skill_of_their_own_that_hides_a_built_in_one_is_not_offered(ada):
    library.create_skill("---\nname: calendar\ndescription: Mine.\n---\nMine.", actor=ada)
    assert [each.skill.slug for each in offers(Setup(Chat(owner=ada)), ada)] == ["reminders", "contacts"]
