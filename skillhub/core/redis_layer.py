"""The channel layer for team mode."""

from contextlib import suppress
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer, RedisPubSubLoopLayer
from redis import RedisError

from skillhub.core.layer import Hints, Message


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

    def send_here(self, group: str, message: Message) -> bool:
        layer = self._get_layer()
        name = layer._get_group_channel_name(group)
        layer._get_shard(name)._receive_message({"channel": name, "data": self.serialize(message)})
        return name in layer.groups

    async def is_heard_elsewhere(self, group: str) -> bool:
        """Redis counts each process that listens once, however many of its sockets do."""
        layer = self._get_layer()
        shard = layer._get_shard(name := layer._get_group_channel_name(group))
        async with shard._lock:
            shard._ensure_redis()
            [(_, processes)] = await shard._redis.pubsub_numsub(name)
            return bool(processes > (name in shard._subscribed_to))

    async def forget(self, channel: str) -> None:
        layer = self._get_layer()
        if layer.channels.pop(channel, None):
            with suppress(RedisError):
                await layer._get_shard(channel).unsubscribe(channel)
