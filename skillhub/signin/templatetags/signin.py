"""For the pages of `accounts`, which knows nothing of providers."""

from django import template
from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.signin.admission import door
from skillhub.signin.models import Identity, Provider

register = template.Library()
register.simple_tag(door, name="sign_up_door")


@register.simple_tag
def sign_in_providers() -> QuerySet[Provider]:
    return Provider.objects.filter(is_on=True).only("title")


@register.simple_tag
def identities_of(user: User) -> QuerySet[Identity]:
    return user.identities.select_related("provider")
