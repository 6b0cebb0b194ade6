"""The channel layer for team mode."""

from contextlib import suppress
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer, RedisPubSubLoopLayer
from redis import RedisError

from skillhub.core.layer import Hints


class _Channels(dict[str, Any]):
    def __setitem__(self, channel: str, _: Any) -> None:
        super().__setitem__(channel, Hints())


class RedisLayer(RedisPubSubChannelLayer):  # type: ignore[misc]
    """The stock one queues without end for a socket that does not read, and can keep a closed socket's queue."""

    def _get_layer(self) -> RedisPubSubLoopLayer:
        layer = super()._get_layer()
        if not isinstance(layer.channels, _Channels):
            layer.channels = _Channels(layer.channels)
        return layer

    async def forget(self, channel: str) -> None:
        layer = self._get_layer()
        if layer.channels.pop(channel, None):
            with suppress(RedisError):
                await layer._get_shard(channel).unsubscribe(channel)
