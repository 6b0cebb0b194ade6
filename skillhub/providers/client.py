"""Ask a model server for a reply, and try again where that is safe."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from time import monotonic

from skillhub.core.words import gettext as _

from . import request, responses_request, urls
from .anthropic_request import AnthropicRequest
from .assembler import Assembler
from .catalogue import model_names
from .connections import Connections, Pace, Stream, timed_out, unpaced
from .diagnosis import MAX_WAIT_SECONDS
from .errors import ContextExceeded, Interrupted, Refused, ToolsUnsupported, Transient
from .habits import Habits
from .identifiers import wire_names
from .messages import Endpoint, Json, Prompt, Reply
from .reader import ReplyReader
from .values import encode
from .windows import Windows

MAX_RETRIES = 2
BACKOFF_SECONDS = 0.5
# A server that sends only pings or empty chunks gets this many times the allowed silence.
PING_PATIENCE = 5
# A connection can be reused only if its body is read to the end, which may trail [DONE] by a packet.
DRAIN_SECONDS = 0.1


class Client:
    """Speaks to any model server, in its endpoint's protocol. Use one for each event loop."""

    def __init__(self, silence_seconds: float = 120) -> None:
        self._silence = silence_seconds
        self._connections = Connections()
        self._windows = Windows(self._connections)
        self._habits = Habits()

    async def aclose(self) -> None:
        await self._windows.aclose()
        await self._connections.aclose()

    async def complete(
        self,
        endpoint: Endpoint,
        prompt: Prompt,
        on_text: Callable[[str], None],
        on_thinking: Callable[[], None] | None = None,
        on_attempt: Callable[[Assembler], None] = lambda _: None,
        pace: Pace = unpaced,
    ) -> Reply:
        """Stream one reply, passing each piece of its text to `on_text`. Cancelling closes the connection.

        `on_attempt` gets what each try is gathered in, which tells how far a reply came that never ended.
        `pace` gives the seconds for which more text is left to gather, after each read that brought some.
        """
        if prompt.tools and self._windows.drops_tools(endpoint):
            raise ToolsUnsupported(
                _(
                    "%(model)s cannot use tools, because its chat template has no place for them. Turn Tools off, "
                    "or choose another model."
                )
                % {"model": endpoint.model}
            )
        prompt = self._habits.fitted(endpoint, prompt)
        real_names = {wire: real for real, wire in wire_names(prompt.tools).items()}
        retries = 0
        while True:
            body, restore = self._request(endpoint, prompt)
            reader = ReplyReader(endpoint, on_text, real_names)
            reader.on_thinking = on_thinking
            on_attempt(reader.assembler)
            try:
                sender = self._connections.open(
                    endpoint, urls.of_replies(endpoint), encode(body), reader.paced_by(pace)
                )
                return restore(await self._attempt(endpoint, sender, reader))
            except Refused as error:
                if reader.assembler.size or not (simpler := self._habits.concede(endpoint, prompt, body, error)):
                    raise
                prompt = simpler
            except ContextExceeded as error:
                if error.window:
                    self._windows.remember(endpoint, error.window)
                raise
            except Transient as error:
                wait = BACKOFF_SECONDS * 2**retries * random.uniform(0.5, 1) if error.wait is None else error.wait
                if reader.assembler.size or retries == MAX_RETRIES or wait > MAX_WAIT_SECONDS:
                    raise
                retries += 1
                await asyncio.sleep(wait)

    async def window(self, endpoint: Endpoint) -> int | None:
        """The context window in tokens that the server really uses, or None if it does not say. Never raises."""
        return await self._windows.get(endpoint)

    async def list_models(self, url: str, key: str = "", timeout: float = 10, api: str = "chat") -> list[str]:  # noqa: ASYNC109
        """The names of the server's models. Having none is a ProviderError too."""
        return await model_names(self._connections, Endpoint(url, "", key, api=api), timeout)

    def _request(self, endpoint: Endpoint, prompt: Prompt) -> tuple[Json, Callable[[Reply], Reply]]:
        """The body, and what to do to its reply."""
        ollama = self._windows.is_ollama(endpoint)
        if endpoint.api == "anthropic":
            limit, binds = self._windows.output_limit(endpoint), endpoint.identity in self._habits.binding_thinking
            written = AnthropicRequest(endpoint, prompt, output_limit=limit, binds_thinking=binds, ollama=ollama)
            return written.body, written.restore
        write = responses_request.request_body if endpoint.api == "responses" else request.request_body
        body = write(endpoint, prompt, ollama=ollama)
        if endpoint.identity in self._habits.refusing_stream_options:
            del body["stream_options"]
        return body, lambda reply: reply

    async def _attempt(
        self, endpoint: Endpoint, sender: AbstractAsyncContextManager[Stream], reader: ReplyReader
    ) -> Reply:
        url = endpoint.url
        deadline = asyncio.timeout(self._silence)
        try:
            async with deadline, sender as (headers, chunks):
                await self._relay(url, chunks, reader, deadline)
            return reader.close(is_event_stream="event-stream" in headers.get("content-type", ""))
        except (Interrupted, TimeoutError) as error:
            if isinstance(error, TimeoutError) and not deadline.expired():
                raise  # It came from on_text.
            if reader.done or reader.assembler.finished:  # At most the token counts were lost.
                return reader.close()
            raise (timed_out(url, self._silence) if deadline.expired() else error) from None

    async def _relay(
        self, url: str, chunks: AsyncIterator[bytes], reader: ReplyReader, deadline: asyncio.Timeout
    ) -> None:
        clock = asyncio.get_running_loop().time
        # Moving a timer for each token costs as much as parsing it, so the deadline moves in steps.
        step = self._silence / 50
        next_step, size, grew_at = 0.0, 0, monotonic()
        async for chunk in chunks:
            if reader.done:
                continue
            reader.feed(chunk)
            if reader.on_thinking and reader.assembler.has_reasoned:
                reader.on_thinking()
                reader.on_thinking = None
            if reader.done:
                deadline.reschedule(clock() + DRAIN_SECONDS)
            elif (now := monotonic()) > next_step:
                next_step = now + step
                deadline.reschedule(clock() + self._silence + step)
                if reader.assembler.size > size:
                    size, grew_at = reader.assembler.size, now
                elif now - grew_at > PING_PATIENCE * self._silence:
                    raise timed_out(url, PING_PATIENCE * self._silence)
