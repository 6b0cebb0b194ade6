"""One run. The seed fixes the faults, their order and every choice; the timing is the machine's."""

import random
import signal
import sys
import threading
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import takewhile

from tests.faults.instance import breakable
from tests.faults.ledger import STUCK, Ledger
from tests.faults.outside import Model, Receiver
from tests.faults.users import User
from tests.support.people import Clerk
from tests.support.processes import eventually

# Out of 100.
_EITHER = {
    "model-hang": 9,
    "model-fail": 13,
    "model-cut": 14,
    "tool-hang": 7,
    "tool-fail": 8,
    "tool-cut": 9,
    "socket-drop-sending": 10,
    "socket-drop-streaming": 12,
    "term-web": 1,
}
SHARES = {
    "embedded": _EITHER | {"kill-web": 9, "disk-full": 8},
    "team": _EITHER | {"kill-web": 4, "kill-worker": 3, "term-worker": 1, "redis": 3, "postgres": 3, "disk-full": 3},
}
enough = threading.Event()  # Ends the faults early. The checks still run.
SETTINGS = {"SKILLHUB_LEASE": "5", "SKILLHUB_MODEL_TIMEOUT": "4", "SKILLHUB_TOOL_TIMEOUT": "3", "SKILLHUB_DRAIN": "3"}


@dataclass
class Report:
    faults: Counter
    tally: Counter
    findings: list


def plan(seed, shares, count):
    """Every kind comes once before any comes again, so that a short run has them all."""
    dice = random.Random(seed)
    kinds = dice.sample(list(shares), len(shares))
    deck = list((Counter(shares) - Counter(kinds)).elements())
    while len(kinds) < count:
        kinds += dice.sample(deck, len(deck))
        deck = list(Counter(shares).elements())
    return kinds[:count]


class Saboteur:
    """Faults overlap, except that a part is broken again only once it is back."""

    def __init__(self, seed, until):
        self.until = until
        self.dice, self.faults, self.drops, self._counting = random.Random(seed), Counter(), deque(), threading.Lock()
        self.receiver = Receiver(seed, self.happened)
        self.model = Model(seed, self.happened, self.receiver)
        self.ledger = Ledger(self.model, self.receiver)

    def has_enough(self):
        return enough.is_set() or any(self.until(*finding) for finding in list(self.ledger.findings))

    def happened(self, kind):
        with self._counting:
            self.faults[kind] += 1
            if self.faults.total() % 25 == 0:
                print(f"{self.faults.total()} faults so far", file=sys.stderr, flush=True)

    def carry_out(self, kinds, hub, patience):
        queues = {"model": self.model.due, "tool": self.receiver.due, "socket": self.drops}
        repairs = {}
        with ThreadPoolExecutor(8) as threads:
            for kind in takewhile(lambda _: not self.has_enough(), kinds):
                if (queue := queues.get(kind.partition("-")[0])) is not None:
                    self._until(lambda queue=queue: len(queue) < 6, patience)
                    queue.append(kind)
                    continue
                part, fault = self._prepared(kind, hub)
                if part in repairs:
                    repairs[part].result()
                self._wait_for_work(self.receiver if "worker" in kind else self.model)
                self.happened(kind)
                repairs[part] = threads.submit(fault)
            for repair in repairs.values():
                repair.result()
        self._until(lambda: not any(queues.values()), patience)

    def _until(self, holds, patience):
        try:
            eventually(lambda: holds() or self.has_enough(), patience)
        except AssertionError:
            self.ledger.check(False, STUCK, "work stopped reaching the model, the tools or the sockets")
            raise

    def _wait_for_work(self, server):
        """A fault on an idle instance shows little."""
        with suppress(AssertionError):
            eventually(lambda: server.busy, 5)
            time.sleep(self.dice.choice([0, 0.05, 0.3]))
        self.ledger.tally["outages begun during a reply or a call"] += bool(self.model.busy or self.receiver.busy)

    def _prepared(self, kind, hub):
        how, _, target = kind.partition("-")
        if how in ("kill", "term"):
            command = self.dice.choice(hub.webs if target == "web" else hub.workers)

            def restart():
                was_running = hub.restart_one(command, signal.SIGKILL if how == "kill" else signal.SIGTERM)
                self.ledger.check(was_running, STUCK, f"`skillhub {command}` died by itself")

            return command, restart
        outage = {"redis": hub.without_redis, "postgres": hub.without_postgres, "disk-full": hub.without_room}[kind]
        seconds = self.dice.choice([0.5, 1.5, 3, 6])  # The longest outlasts a lease.

        def wait_out():
            with outage():
                time.sleep(seconds)

        return "redis" if kind == "redis" else "database", wait_out


def run(folder, mode, seed, count, *, users=8, only=(), removed=(), mount=True, patience=120, until=lambda *_: False):
    """The faults end early at a finding for which `until` holds."""
    with ExitStack() as stack:
        saboteur = Saboteur(seed, until)
        model, receiver, ledger = saboteur.model, saboteur.receiver, saboteur.ledger
        stack.enter_context(closing(model))
        stack.enter_context(closing(receiver))
        environment = SETTINGS | {"SKILLHUB_MODEL_URL": model.url, "SKILLHUB_INTERNAL_HOSTS": receiver.host}
        hub = stack.enter_context(breakable(folder, mode, environment, removed=removed, mount=mount))
        with closing(Clerk(hub)) as clerk:
            hub.start()
            people = [clerk.add().add_diary(receiver) for _ in range(users)]
        crowd = [User(each, at, seed, ledger, saboteur.drops, saboteur.happened) for at, each in enumerate(people)]
        shares = {kind: share for kind, share in SHARES[mode].items() if kind in (only or [kind])}
        if not hub.can_fill:
            shares.pop("disk-full", None)

        with ThreadPoolExecutor(users) as threads:
            list(threads.map(lambda person: person.pages, people))  # Signs them in.
            working = [threads.submit(user.work) for user in crowd]
            try:
                saboteur.carry_out(plan(seed, shares, count), hub, max(patience, 60))
            except AssertionError:
                if not ledger.findings:
                    raise
            finally:
                for user in crowd:
                    user.leaving.set()
                for queue in (model.due, receiver.due, saboteur.drops):
                    queue.clear()
            for each in working:
                each.result()
            ledger.check(not hub.dead(), STUCK, f"{hub.dead()} died by themselves")
            hub.wait_until_healthy()
            list(threads.map(lambda user: user.take_stock(patience), crowd))
        ledger.close()
        return Report(saboteur.faults, ledger.tally, list(ledger.findings))
