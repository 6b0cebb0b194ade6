from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from skillhub.accounts.models import Instance, User
from skillhub.core.text import storable

ADMINISTRATORS = Q(is_admin=True, is_active=True)
GROUPS = {"": Q(), "administrators": ADMINISTRATORS, "removed": Q(is_active=False)}


def people(query: str = "", group: str = "") -> QuerySet[User]:
    found = User.objects.filter(GROUPS.get(group, Q())).order_by("email")
    for word in storable(query[:200]).replace("(", " ").replace(")", " ").split()[:10]:
        found = found.filter(Q(email__icontains=word) | Q(name__icontains=word))
    return found


def is_last_administrator(user: User) -> bool:
    return list(User.objects.filter(ADMINISTRATORS).values_list("pk", flat=True)[:2]) == [user.pk]


def locked(user: User, *, actor: User | None) -> User:
    """Changes to people take turns, and both people are read afresh: of two who demote each other, one wins.

    Without `actor`, users act on themselves.
    """
    Instance.objects.select_for_update().get()
    if actor and not User.objects.filter(ADMINISTRATORS, pk=actor.pk).exists():
        raise PermissionDenied(_("Only an administrator can manage people."))
    return get_object_or_404(User, pk=user.pk)
