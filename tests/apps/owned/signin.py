from skillhub.signin.models import Provider


def ids(user):
    provider, _ = Provider.objects.get_or_create(name="oidc", title="Staff", is_on=False)
    identity, _ = user.identities.get_or_create(provider=provider, subject=f"issuer {user.pk}")
    return {"provider_name": provider.name, "identity_id": identity.pk}
