"""Runs turns as tasks of the web process. They belong to no socket, so closing a tab stops nothing."""

import asyncio
import logging
from collections import deque
from collections.abc import Collection, Coroutine
from dataclasses import dataclass
from uuid import UUID, uuid4

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.locale import speaking_to
from skillhub.chat import history, leases, replies
from skillhub.chat.changes import RUNNERS, ask_all_to_run
from skillhub.chat.models import Outcome, Turn
from skillhub.chat.relay import Relay, frame_seconds
from skillhub.connectors.servers import shared_servers
from skillhub.core import hints, logs, shares
from skillhub.core.background import logged
from skillhub.core.database import in_database, once_it_answers
from skillhub.engine.prompt import DoesNotFit
from skillhub.metering.meter import Meter
from skillhub.metering.models import Purpose
from skillhub.providers import ContextExceeded, Prompt, ProviderError, Reply, ToolsUnsupported

log = logging.getLogger(__name__)
SHUT_DOWN = gettext_noop("The server was stopped before this answer was finished.")
CRASHED = gettext_noop("Skillhub itself failed while answering. The server's log says where.")


@dataclass
class Job:
    turn: Turn
    relay: Relay
    answer: asyncio.Task[tuple[Prompt, Reply, str]]
    ending: tuple[Outcome, str] = (Outcome.STOPPED, "")  # If `answer` is cancelled.


class Runner:
    def __init__(self) -> None:
        self._servers = shared_servers()
        self._jobs: dict[UUID, Job] = {}  # By lease.
        self._tasks: set[asyncio.Task[None]] = set()
        self._recent: deque[int] = deque(maxlen=5000)  # Turns that had a step here, and may have another.
        self._started, self._closed = 0, False
        self._only: set[int] | None = None  # The turns that a stopping process still takes.

    @property
    def leases(self) -> Collection[UUID]:
        return frozenset(self._jobs)

    def start(self, turn_id: int) -> bool:
        """Harmless if another process gets there first. A turn that is not taken stays runnable, for a later sweep."""
        is_stopping = self._closed or (self._only is not None and turn_id not in self._only)
        if is_stopping or len(self._tasks) >= settings.TURNS_A_PROCESS:
            return False
        self._started += 1
        self._spawn(self._run(turn_id))
        return True

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(logged(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def listen(self) -> None:
        layer = hints.layer()
        channel = await layer.new_channel()
        await layer.group_add(RUNNERS, channel)
        while True:
            hint = await layer.receive(channel)
            if hint["type"] in ("offer", "run"):
                if not self.start(hint["turn"]) and hint["type"] == "offer":
                    await ask_all_to_run(hint["turn"])
                continue
            for lease, job in self._jobs.items():
                if job.turn.pk == hint["turn"] and hint["type"] == "resend":
                    job.relay.start_over()
                elif job.turn.pk == hint["turn"]:
                    self._spawn(self._renew({lease: job}))  # Which reads the turn's Stop column.

    async def save_drafts(self) -> None:
        if self._jobs:
            await self._renew(dict(self._jobs))

    async def _renew(self, jobs: dict[UUID, Job]) -> None:
        drafts = {(job.turn.pk, lease): job.relay.text_to_save for lease, job in jobs.items()}
        for lease in await in_database(leases.renew, drafts):
            jobs[lease].answer.cancel()
        for (_turn, lease), draft in drafts.items():
            jobs[lease].relay.was_saved(draft)

    async def drain(self) -> None:
        """Takes no new turn, and sees its own through their calls, until each has ended or waits for its user."""
        self._only = set(self._recent)
        while True:
            if self._tasks:
                await asyncio.wait(self._tasks)
            started = self._started
            moving = await once_it_answers(leases.under_way, frozenset(self._only))
            if self._tasks or self._started != started:  # One was claimed meanwhile, so the rows are out of date.
                continue
            if not moving:
                return
            self._only = moving
            await asyncio.sleep(0.1)

    async def close(self) -> None:
        """Ends what is still being written, keeping its text."""
        self._closed = True
        for job in self._jobs.values():
            with speaking_to(job.turn.chat.owner):
                job.ending = Outcome.INTERRUPTED, _(SHUT_DOWN)
            job.answer.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=5)
        await self._servers.client.aclose()

    async def _run(self, turn_id: int) -> None:
        lease = uuid4()
        if not (turn := await in_database(leases.claim, turn_id, lease)):
            return
        self._recent.append(turn_id)
        if self._only is not None:  # It was being claimed when the signal came.
            self._only.add(turn_id)
        logs.about(user=turn.chat.owner_id, chat=turn.chat_id, turn=turn_id)
        shares.caller.set(shares.user_key(turn.chat.owner_id))
        relay = Relay(turn)
        with speaking_to(turn.chat.owner):  # The task keeps this language, for its errors.
            job = self._jobs[lease] = Job(turn, relay, asyncio.create_task(self._answer(turn, relay)))
            crashed = _(CRASHED)
        try:
            prompt, reply, made_by = await job.answer
            await once_it_answers(leases.finish_step, turn, reply, made_by, replies.results_seen(prompt))
        except asyncio.CancelledError:
            await once_it_answers(leases.abandon, turn, relay.text, *job.ending)
        except (ProviderError, DoesNotFit) as error:
            await once_it_answers(leases.abandon, turn, relay.text, Outcome.FAILED, str(error))
        except Exception:
            log.exception("Turn %s failed", turn_id)
            await once_it_answers(leases.abandon, turn, relay.text, Outcome.FAILED, crashed)
        finally:
            relay.close()
            del self._jobs[lease]

    def _pace(self) -> float:
        return frame_seconds(len(self._jobs))

    async def _answer(self, turn: Turn, relay: Relay) -> tuple[Prompt, Reply, str]:
        if not turn.model:
            raise ProviderError(_(replies.NO_MODEL))
        client, endpoint = self._servers.client, await self._servers.endpoint(turn.model)
        meter = Meter(turn.chat.owner, Purpose.CHAT, is_admitted=turn.step == 1)
        reported = await client.window(endpoint)  # Always asked: the client also learns the server's habits from it.
        window = turn.model.window or reported
        prompt = await once_it_answers(history.build_prompt, turn, window)
        try:
            return prompt, await meter.complete(endpoint, prompt, relay.add, relay.think, self._pace), endpoint.identity
        except (ContextExceeded, ToolsUnsupported) as error:
            if relay.text:
                raise
            window, with_tools = replies.second_try(error, prompt, window)
            prompt = await once_it_answers(history.build_prompt, turn, window, with_tools=with_tools)
        return prompt, await meter.complete(endpoint, prompt, relay.add, relay.think, self._pace), endpoint.identity
