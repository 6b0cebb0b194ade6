"""The mailed link that lets a sign-up go on. No account exists until it is used, so nobody can sit on an address."""

from django.core import signing
from django.urls import reverse
from django.utils.translation import gettext as _

from skillhub.accounts import mail, resets
from skillhub.signin.admission import Door

_SALT = "skillhub.sign-up"


def mail_link(email: str, through: Door) -> None:
    """Whoever has an account already gets a reset link, and the page says the same either way."""
    through.check(email, is_verified=True)
    if not resets.mail_link(email):
        query = {"invitation": through.token, "proof": signing.TimestampSigner(salt=_SALT, sep=".").sign_object(email)}
        text = _(
            "The link below creates a Skillhub account for this address, within an hour.\n"
            "If you did not ask for this, you need do nothing."
        )
        mail.send(email, _("Finish signing up to Skillhub"), text, reverse("signin:sign-up", query=query))


def address_in(proof: str) -> str:
    try:
        return str(signing.TimestampSigner(salt=_SALT, sep=".").unsign_object(proof, max_age=resets.BY_MAIL))
    except signing.BadSignature:
        return ""
