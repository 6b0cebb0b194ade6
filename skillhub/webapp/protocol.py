"""Web Push on the wire: the request (RFC 8030), its encryption (RFC 8291) and who sends it (RFC 8292)."""

import time
from functools import cache

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.conf import settings
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from skillhub.accounts.models import User
from skillhub.core import guarded
from skillhub.webapp.models import Device, PushKey

SECONDS = 20
TOKEN_SECONDS = 12 * 3600  # A service refuses more than a day.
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


def _keys() -> tuple[ec.EllipticCurvePrivateKey, str]:
    return _loaded(PushKey.objects.get_or_create(pk=1, defaults={"pem": _new_pem})[0].pem)


def server_key() -> str:
    """What a browser subscribes with."""
    return _keys()[1]


def are_browser_keys(public_key: str, secret: str) -> bool:
    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point := urlsafe_base64_decode(public_key))
        return (len(point), len(urlsafe_base64_decode(secret))) == (POINT_BYTES, SECRET_BYTES)
    except ValueError:
        return False


def _contact(device: Device) -> str:
    """Whom the push service can turn to. It must be an https or a mailto address."""
    if settings.PUBLIC_ORIGIN.startswith("https:"):
        return settings.PUBLIC_ORIGIN
    administrator = User.objects.filter(is_admin=True, is_active=True).order_by("pk").first()
    return f"mailto:{(administrator or device.user).email}"


def headers_for(device: Device, seconds_to_live: int) -> dict[str, str]:
    private, public = _keys()
    claims = {"aud": guarded.origin(device.endpoint), "exp": int(time.time()) + TOKEN_SECONDS, "sub": _contact(device)}
    return {
        "Authorization": f"vapid t={jwt.encode(claims, private, 'ES256')}, k={public}",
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
