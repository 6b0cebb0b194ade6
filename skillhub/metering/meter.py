"""The way to a model for anything done in a user's name: it keeps to their limit, and counts what was used."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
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
from skillhub.providers import Endpoint, Json, Prompt, ProviderError, Reply
from skillhub.providers.assembler import Assembler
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


@dataclass(frozen=True)
class Meter:
    user: User
    purpose: Purpose
    is_admitted: bool = False  # The limit was checked a moment ago, when the work was accepted.

    async def complete(
        self,
        endpoint: Endpoint,
        prompt: Prompt,
        on_text: Callable[[str], None] = lambda _: None,
        on_thinking: Callable[[], None] | None = None,
    ) -> Reply:
        """As `Client.complete`. A reply that has begun is never cut off for the limit."""
        if not self.is_admitted and (refusal := await once_it_answers(limits.objection, self.user)):
            raise LimitReached(refusal)
        attempts, usage, outcome, began = list[Assembler](), Json(), "crashed", monotonic()
        try:
            reply = await shared_servers().client.complete(endpoint, prompt, on_text, on_thinking, attempts.append)
            usage, outcome = reply.usage, "done"
            return reply
        except asyncio.CancelledError:
            outcome = "stopped"
            raise
        except ProviderError as error:
            outcome = error.cause
            metrics.FAILURES.add(f"model_{outcome}")
            raise
        finally:
            last = attempts[-1] if attempts else None
            # A request that was refused cost nothing. One that was stopped has been read.
            counts = counts_of(usage, prompt, last) if last and (last.size or outcome in ("done", "stopped")) else None
            model = storable(endpoint.model)[:300]
            self._note(model, outcome, began, last.began_at if last else None, counts)
            if counts:  # If a commit lands unacknowledged, it counts twice. An outage would lose far more.
                await asyncio.shield(logged(once_it_answers(add_use, self.user.pk, model, self.purpose, *counts)))

    def _note(
        self, model: str, outcome: str, began: float, first_at: float | None, counts: tuple[Count, Count] | None
    ) -> None:
        metrics.MODEL_CALLS.add(model, self.purpose.value, outcome)
        fields: dict[str, object] = {"user": self.user.pk, "model": model, "purpose": self.purpose, "outcome": outcome}
        if first_at:
            metrics.MODEL_WAIT.add(model, seconds=first_at - began)
            fields["first_token"] = round(first_at - began, 3)
        for direction, count in zip(("input", "output"), counts or (), strict=False):
            metrics.TOKENS.add(model, direction, "estimate" if count.is_estimate else "provider", amount=count.tokens)
            fields[direction] = count.tokens
        logs.event(log, "model.ended", logging.INFO, **fields, seconds=round(monotonic() - began, 3))
