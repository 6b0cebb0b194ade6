"""The way to a model for anything done in a user's name: it keeps to their limit, and counts what was used."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from time import monotonic

from django.db import connection
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.connectors.servers import shared_servers
from skillhub.core import logs, metrics
from skillhub.core.background import logged
from skillhub.core.database import once_it_answers
from skillhub.core.text import storable
from skillhub.engine.prompt import size_of, tokens_in
from skillhub.metering import limits
from skillhub.metering.models import Purpose
from skillhub.providers import Client, Endpoint, Json, Prompt, ProviderError, Reply
from skillhub.providers.assembler import Assembler
from skillhub.providers.connections import Pace, unpaced
from skillhub.providers.values import as_count

log = logging.getLogger(__name__)
MAX_BELIEVED = 10**8  # No window is near this, and one wrong count must not use up a month.
_ADD = """INSERT INTO metering_use (user_id, day, model, purpose, calls, input, output, estimated)
VALUES (%s, %s, %s, %s, 1, %s, %s, %s) ON CONFLICT (user_id, day, model, purpose) DO UPDATE SET
calls = metering_use.calls + 1, input = metering_use.input + excluded.input,
output = metering_use.output + excluded.output, estimated = metering_use.estimated + excluded.estimated"""


class LimitReached(ProviderError):
    """The user has no tokens left."""


@dataclass(frozen=True)
class Count:
    tokens: int
    is_estimate: bool = False


def counts_of(usage: Json, prompt: Prompt, written: Assembler) -> tuple[Count, Count]:
    """The input and the output, each as the provider gave it, or else from its size."""
    read, wrote, total = (
        count if (count := as_count(usage.get(f"{name}_tokens")) or 0) <= MAX_BELIEVED else 0
        for name in ("prompt", "completion", "total")
    )
    wrote = max(wrote, total - read) if read else wrote  # Some servers have the reasoning in the total alone.
    return (
        Count(read) if read else Count(tokens_in(size_of(prompt)), is_estimate=True),
        Count(wrote) if wrote else Count(tokens_in(written.size_in_bytes), is_estimate=True),
    )


def add_use(user_id: int, model: str, purpose: Purpose, read: Count, wrote: Count) -> None:
    estimated = sum(each.tokens for each in (read, wrote) if each.is_estimate)
    day = timezone.now().date().isoformat()
    with connection.cursor() as cursor:
        cursor.execute(_ADD, [user_id, day, model, purpose.value, read.tokens, wrote.tokens, estimated])


class _Request:
    """One request for a reply, and how far it came."""

    def __init__(self, meter: "Meter", endpoint: Endpoint, prompt: Prompt) -> None:
        self._user_id, self._purpose = meter.user.pk if meter.user else None, meter.purpose
        self._endpoint, self._prompt, self._model = endpoint, prompt, storable(endpoint.model)[:300]
        self._attempts, self._usage, self._outcome, self._began = list[Assembler](), Json(), "stopped", monotonic()

    async def make(
        self,
        client: Client,
        on_text: Callable[[str], None],
        on_thinking: Callable[[], None] | None = None,
        pace: Pace = unpaced,
    ) -> Reply:
        try:
            reply = await client.complete(
                self._endpoint, self._prompt, on_text, on_thinking, self._attempts.append, pace
            )
        except ProviderError as error:
            self._outcome = error.cause
            metrics.FAILURES.add(f"model_{error.cause}")
            raise
        self._usage, self._outcome = reply.usage, "done"
        return reply

    def end(self) -> Callable[[], None] | None:
        """Tells the log and the metrics. Returns the write that charges the user, if there is anything to charge."""
        last, fields = self._attempts[-1] if self._attempts else None, dict[str, object]()
        metrics.MODEL_CALLS.add(self._model, self._purpose.value, self._outcome)
        if last and last.began_at:
            metrics.MODEL_WAIT.add(self._model, seconds=last.began_at - self._began)
            fields["first_token"] = round(last.began_at - self._began, 3)
        # A request that was refused cost nothing. One that was stopped has been read.
        was_read = last and (last.size or self._outcome in ("done", "stopped"))
        counts = counts_of(self._usage, self._prompt, last) if last and was_read else ()
        for direction, count in zip(("input", "output"), counts, strict=False):
            source = "estimate" if count.is_estimate else "provider"
            metrics.TOKENS.add(self._model, direction, source, amount=count.tokens)
            fields[direction] = count.tokens
        about = {"user": self._user_id, "model": self._model, "purpose": self._purpose, "outcome": self._outcome}
        level = logging.INFO if self._user_id else logging.DEBUG  # `skillhub eval` prints a report of its own.
        logs.event(log, "model.ended", level, **about, **fields, seconds=round(monotonic() - self._began, 3))
        return (
            partial(add_use, self._user_id, self._model, self._purpose, *counts) if counts and self._user_id else None
        )


@dataclass(frozen=True)
class Meter:
    """A reply that has begun is never cut off for the limit."""

    user: User | None  # None for work that no person asked for.
    purpose: Purpose
    is_admitted: bool = False  # The limit was checked a moment ago, when the work was accepted.

    async def complete(
        self,
        endpoint: Endpoint,
        prompt: Prompt,
        on_text: Callable[[str], None] = lambda _: None,
        on_thinking: Callable[[], None] | None = None,
        pace: Pace = unpaced,
    ) -> Reply:
        """As `Client.complete`, on the process's loop."""
        if not self.is_admitted:
            await once_it_answers(self._admit)
        request = _Request(self, endpoint, prompt)
        try:
            return await request.make(shared_servers().client, on_text, on_thinking, pace)
        finally:
            if charge := request.end():
                # If a commit lands unacknowledged, it counts twice. Giving up in an outage would lose far more.
                await asyncio.shield(logged(once_it_answers(charge)))

    def wait_for_reply(
        self,
        wait_for: Callable[[Coroutine[None, None, Reply]], Reply],
        client: Client,
        endpoint: Endpoint,
        prompt: Prompt,
    ) -> Reply:
        """The same for a thread, which waits for the client's loop in its own way."""
        self._admit()
        request = _Request(self, endpoint, prompt)
        try:
            return wait_for(request.make(client, lambda _: None))
        finally:
            if charge := request.end():
                charge()

    def _admit(self) -> None:
        if self.user and (refusal := limits.objection(self.user)):
            raise LimitReached(refusal)
