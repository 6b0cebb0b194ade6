from skillhub.signin.models import Provider

PUBLIC = [
    "/forgot-password",
    "/reset-password",
    "/sign-up",
    "/sign-in/<slug:provider_name>",
    "/sign-in/<slug:provider_name>/callback",
]
ADMIN = ["/admin/sign-in", "/admin/sign-in/<slug:provider_name>", "/admin/sign-in/<slug:provider_name>/remove"]


def ids(user):
    provider, _ = Provider.objects.get_or_create(name="oidc", title="Staff", is_on=False)
    identity, _ = user.identities.get_or_create(provider=provider, subject=f"issuer {user.pk}")
    return {"provider_name": provider.name, "identity_id": identity.pk}
