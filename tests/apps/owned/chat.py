from skillhub.chat.models import Allowance


def ids(user):
    allowance = Allowance.objects.create(owner=user, chat=user.chat_set.first(), tool_version=1)
    return {"allowance_id": allowance.pk}
