"""What an administrator does to a person, and what people do to their own account."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts import actions as accounts
from skillhub.accounts import resets
from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify, worded
from skillhub.audit.log import record
from skillhub.core.errors import Conflict
from skillhub.people import access, ending, erasure, succession
from skillhub.people.models import Removal

LAST_ADMINISTRATOR = gettext_noop("Skillhub needs an administrator. Make someone else one first.")


@transaction.atomic
def add_person(email: str, name: str, *, actor: User) -> tuple[User, str]:
    """The new user, and the link with which they set their password."""
    access.locked(actor, actor=actor)
    user = accounts.save_new_user(accounts.new_user(email, None, name=name))
    record(actor, "admin.person_added", user.email)
    return user, resets.link_for(user, actor=actor)


@transaction.atomic
def reset_link(user: User, *, actor: User) -> str:
    return resets.link_for(_present(access.locked(user, actor=actor)), actor=actor)


@transaction.atomic
def set_administrator(user: User, is_admin: bool, *, actor: User) -> None:
    user = _present(access.locked(user, actor=actor))
    if user.is_admin == is_admin:
        return
    _keep_an_administrator(user)
    User.objects.filter(pk=user.pk).update(is_admin=is_admin)
    record(actor, "admin.administrator_made" if is_admin else "admin.administrator_unmade", user.email)
    if user != actor and is_admin:
        notify([user.pk], worded(gettext_noop("%(actor)s made you an administrator."), actor=actor), "/admin/people")
    elif user != actor:
        notify(
            [user.pk],
            worded(gettext_noop("%(actor)s took away your place as an administrator."), actor=actor),
            "/account",
        )


def remove(user: User, *, actor: User) -> int:
    """Returns how many of their grants a service may still hold."""
    if user == actor:
        raise Conflict(_("You cannot remove yourself. To leave for good, delete your account on the Account page."))
    with transaction.atomic():
        user = access.locked(user, actor=actor)
        if user.is_active:
            record(actor, "admin.person_removed", user.email)
        _shut_out(user, actor=actor)
    return ending.revoke_grants(user)


@transaction.atomic
def let_back_in(user: User, *, actor: User) -> str:
    """Returns the link with which they set a new password."""
    user = access.locked(user, actor=actor)
    if user.is_active:
        raise Conflict(_("%(email)s is not removed.") % {"email": user.email})
    removal = _shut_out(user, actor=actor)  # Again, for what a request that was under way at the time left behind.
    if removal.erasing_since:
        raise Conflict(_("%(email)s is being erased. Add them anew once that is done.") % {"email": user.email})
    user.is_active = True
    user.save(update_fields=["is_active"])
    succession.return_emptied_teams(removal)
    removal.delete()
    record(actor, "admin.person_let_back_in", user.email)
    return resets.link_for(user, actor=actor)


def erase(user: User, *, actor: User) -> None:
    with transaction.atomic():
        user = access.locked(user, actor=actor)
        if user.is_active:
            raise Conflict(_("Remove %(email)s first. Only a removed person can be erased.") % {"email": user.email})
        _doom(_shut_out(user, actor=actor))
        record(actor, "admin.person_erased", user.email)
    erasure.erase(user)


def delete_account(user: User) -> None:
    with transaction.atomic():
        user = access.locked(user, actor=None)
        _doom(_shut_out(user, actor=None))
        record(user, "account.deleted")
    erasure.erase(user)


def _shut_out(user: User, *, actor: User | None) -> Removal:
    _keep_an_administrator(user)
    user.is_active = user.is_admin = False
    user.save(update_fields=["is_active", "is_admin"])
    ending.end_access(user)
    removal, _ = Removal.objects.get_or_create(user=user)
    succession.leave_teams(removal, actor=actor)
    return removal


def _doom(removal: Removal) -> None:
    removal.erasing_since = timezone.now()
    removal.save()


def _present(user: User) -> User:
    if not user.is_active:
        raise Conflict(_("%(email)s was removed. Let them back in first.") % {"email": user.email})
    return user


def _keep_an_administrator(leaving: User) -> None:
    if access.is_last_administrator(leaving):
        raise Conflict(_(LAST_ADMINISTRATOR))
