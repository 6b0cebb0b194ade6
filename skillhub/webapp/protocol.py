"""Web Push on the wire: the request (RFC 8030), its encryption (RFC 8291) and who sends it (RFC 8292)."""

import time
from functools import cache, lru_cache
from urllib.parse import urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.conf import settings
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from skillhub.accounts.models import User
from skillhub.core import guarded
from skillhub.providers.urls import is_local
from skillhub.webapp.models import Device, PushKey

SECONDS = 20
TOKEN_SECONDS = 12 * 3600  # A service refuses more than a day.
RENEWAL_SECONDS = TOKEN_SECONDS // 2  # Apple asks for a new token no more than once an hour.
_RESERVED = (".invalid", ".test", ".example")
SECRET_BYTES, POINT_BYTES = 16, 65


def _new_pem() -> str:
    key = ec.generate_private_key(ec.SECP256R1())
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()


@cache
def _loaded(pem: str) -> tuple[ec.EllipticCurvePrivateKey, str]:
    key = serialization.load_pem_private_key(pem.encode(), None)
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    point = key.public_key().public_bytes(serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint)
    return key, urlsafe_base64_encode(point)


def _pem() -> str:
    return str(PushKey.objects.get_or_create(pk=1, defaults={"pem": _new_pem})[0].pem)


def server_key() -> str:
    """What a browser subscribes with."""
    return _loaded(_pem())[1]


def are_browser_keys(public_key: str, secret: str) -> bool:
    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point := urlsafe_base64_decode(public_key))
        return (len(point), len(urlsafe_base64_decode(secret))) == (POINT_BYTES, SECRET_BYTES)
    except ValueError:
        return False


def _contact(device: Device) -> str:
    """Whom the push service can turn to. It must be an https or a mailto address, and for Apple not a local one."""
    if settings.PUBLIC_ORIGIN.startswith("https:") and _is_public(urlsplit(settings.PUBLIC_ORIGIN).hostname or ""):
        return settings.PUBLIC_ORIGIN
    administrators = User.objects.filter(is_admin=True, is_active=True).order_by("pk")
    emails = [*administrators.values_list("email", flat=True), device.user.email]
    return f"mailto:{next((each for each in emails if _is_public(each.rpartition('@')[2])), emails[0])}"


def _is_public(host: str) -> bool:
    return not (is_local(host) or host.endswith(_RESERVED))


@lru_cache(maxsize=64)
def _authorization(pem: str, audience: str, contact: str, since: int) -> str:
    private, public = _loaded(pem)
    token = jwt.encode({"aud": audience, "exp": since + TOKEN_SECONDS, "sub": contact}, private, "ES256")
    return f"vapid t={token}, k={public}"


def headers_for(device: Device, seconds_to_live: int) -> dict[str, str]:
    since = int(time.time()) // RENEWAL_SECONDS * RENEWAL_SECONDS
    return {
        "Authorization": _authorization(_pem(), guarded.origin(device.endpoint), _contact(device), since),
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(seconds_to_live),
        "Urgency": "high",  # Otherwise a dozing phone gets a reminder when it next wakes.
    }


def post(device: Device, headers: dict[str, str], message: bytes) -> guarded.Response:
    import http_ece

    body = http_ece.encrypt(
        message,
        private_key=ec.generate_private_key(ec.SECP256R1()),
        dh=urlsafe_base64_decode(device.public_key),
        auth_secret=urlsafe_base64_decode(device.secret),
        version="aes128gcm",
    )
    return guarded.request(
        "POST",
        device.endpoint,
        internal_hosts=settings.INTERNAL_HOSTS,
        headers=headers,
        content=body,
        seconds=SECONDS,
        max_bytes=4096,
    )
