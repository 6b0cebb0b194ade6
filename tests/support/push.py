"""A push service that refuses what a strict one would, and reads each message as the browser would.

It shares no code with the library that encrypts, so the two check each other against RFC 8291.
"""

import json
import os
import re
import time
import uuid
from collections import deque

import jwt
from aiohttp import web
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from tests.support.servers import LoopbackServer

CURVE = ec.SECP256R1()


def _derive(secret, salt, info, length):
    return HKDF(hashes.SHA256(), length, salt, info).derive(secret)


class Subscription:
    def __init__(self, endpoint, server_key):
        self.server_key, self.key, self.secret = server_key, ec.generate_private_key(CURVE), os.urandom(16)
        form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        self.point, self.messages, self.statuses, self.tries = self.key.public_key().public_bytes(*form), [], deque(), 0
        keys = {"public_key": urlsafe_base64_encode(self.point), "secret": urlsafe_base64_encode(self.secret)}
        self.fields, self.tokens = {"endpoint": endpoint, **keys}, []

    @property
    def texts(self):
        return [each["text"] for each in self.messages]

    def read(self, body):
        salt, record_size, sender, record = body[:16], int.from_bytes(body[16:20]), body[21:86], body[86:]
        assert (body[20], len(body) <= 4096, len(record) <= record_size) == (65, True, True)
        assert sender != urlsafe_base64_decode(self.server_key)
        shared = self.key.exchange(ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(CURVE, sender))
        material = _derive(shared, self.secret, b"WebPush: info\0" + self.point + sender, 32)
        key = _derive(material, salt, b"Content-Encoding: aes128gcm\0", 16)
        text = (
            AESGCM(key).decrypt(_derive(material, salt, b"Content-Encoding: nonce\0", 12), record, None).rstrip(b"\0")
        )
        assert text[-1] == 2
        return json.loads(text[:-1])


class PushService(LoopbackServer):
    def __init__(self):
        self.subscriptions, self.objections = {}, []
        super().__init__()

    def subscribe(self, server_key):
        path = f"/push/{uuid.uuid4().hex}"
        return self.subscriptions.setdefault(path, Subscription(self.origin + path, server_key))

    def _check(self, request, subscription):
        token, key = re.fullmatch(r"vapid t=([\w.-]+), ?k=([\w-]+)", request.headers["Authorization"]).groups()
        public = ec.EllipticCurvePublicKey.from_encoded_point(CURVE, urlsafe_base64_decode(key))
        claims = jwt.decode(token, public, ["ES256"], audience=self.origin)
        assert (request.method, key) == ("POST", subscription.server_key)
        assert claims["exp"] <= time.time() + 86400
        assert claims["sub"].startswith(("mailto:", "https://"))
        assert not re.search(r"(localhost|\.local|\.invalid)(:\d+)?$", claims["sub"])  # Apple's BadJwtToken.
        subscription.tokens.append(token)
        assert request.headers["Content-Encoding"] == "aes128gcm"
        assert 0 < int(request.headers["TTL"]) <= 28 * 86400

    async def handle(self, request):
        subscription = self.subscriptions[request.path]
        subscription.tries += 1
        try:
            self._check(request, subscription)
            message = subscription.read(await request.read())
        except Exception as error:
            self.objections.append(repr(error))
            return web.Response(status=400)
        if subscription.statuses:
            return web.Response(status=subscription.statuses.popleft(), headers={"Retry-After": "120"})
        subscription.messages.append(message)
        return web.Response(status=201)
