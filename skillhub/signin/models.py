from django.conf import settings
from django.db import models

from skillhub.core.fields import EncryptedText, ExactJSON


class Provider(models.Model):
    """Apart from the clients under Connections: signing in grants nothing else."""

    # "google", "microsoft", "oidc", "oidc-2" and so on. It is part of the redirect address, so that one provider
    # cannot pass off another's answer as its own (RFC 9700).
    name = models.CharField(max_length=20, primary_key=True)
    title = models.CharField(max_length=60)
    tenant = models.CharField(max_length=253, blank=True)
    client_id = models.CharField(max_length=300)
    secret = EncryptedText()
    configuration = ExactJSON(default=dict)  # The checked discovery document.
    is_on = models.BooleanField(default=True)

    class Meta:
        ordering = ["title", "name"]

    @property
    def issuer(self) -> str:
        return str(self.configuration.get("issuer", ""))


class Identity(models.Model):
    """An account at a provider that opens an account here. It holds no token."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="identities")
    provider = models.ForeignKey(Provider, models.PROTECT, related_name="identities", db_index=False)
    subject = models.TextField()  # The issuer and its stable id for the person.
    label = models.CharField(max_length=254, blank=True)  # The address there. Shown, never matched.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["provider", "subject"], name="one_user_an_identity")]


class Visit(models.Model):
    """A browser that is away at a provider. Deleting the row is what makes the answer good only once."""

    state = models.CharField(max_length=64, primary_key=True)
    provider = models.ForeignKey(Provider, models.CASCADE, related_name="+")
    browser = models.CharField(max_length=64)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")  # Who is linking.
    invitation = EncryptedText()
    next_path = EncryptedText()  # It may be an invitation's link.
    redirect_uri = models.TextField()
    memory = EncryptedText()  # What social-auth keeps between the two legs, as JSON: the nonce and the PKCE verifier.
    expires_at = models.DateTimeField(db_index=True)
