"""What clients were told, and what must follow from it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.faults.outside import END

LOST, ACTION, STUCK, STRICT, UNCLEAR = "lost", "action", "stuck", "strict", "unclear"
YES, NO, UNSURE = "acknowledged", "refused", "unsure"


@dataclass
class Decision:
    title: str | None  # What the user approved. None for a denial.
    answer: str = UNSURE


@dataclass
class Story:
    """One chat, as its user has seen it."""

    id: str
    messages: dict = field(default_factory=dict)  # Text: answer.
    decisions: dict = field(default_factory=lambda: defaultdict(list))  # By call id.
    calls: dict = field(default_factory=dict)  # By id, as last seen.
    replies: dict = field(default_factory=dict)  # By their first word, as last seen.
    replaceable: set = field(default_factory=set)  # Calls and replies that a retry may have taken off the page.
    stopped: dict = field(default_factory=dict)  # The message whose answer the user stopped: the answer to that.


def last_exchange(state):
    """The last message's text, and the replies to it."""
    asked = max((at for at, each in enumerate(state["messages"]) if each["role"] == "user"), default=0)
    return [each["text"] for each in state["messages"][asked:]] or [""]


class Ledger:
    def __init__(self, model, receiver):
        self.model, self.receiver = model, receiver
        self.stories, self.findings, self.tally = [], {}, Counter()

    def check(self, holds, invariant, what):
        if not holds:
            self.findings[invariant, what] = None

    def observe(self, story, state):
        """Every reading of a chat is checked, because a later one may hide what was wrong."""
        self._messages(story, state)
        self._replies(story, state)
        self._calls(story, state)
        if state["status"] == "failed":
            clear = state["error"] and "Skillhub itself failed" not in state["error"]
            self.check(clear, UNCLEAR, f"chat {story.id} failed with {state['error']!r}")
        if story.stopped.get(last_exchange(state)[0]) == YES:
            self.check(state["status"] != "waiting", LOST, f"the Stop in chat {story.id} was forgotten")

    def _messages(self, story, state):
        found = Counter(each["text"] for each in state["messages"] if each["role"] == "user")
        for text, answer in story.messages.items():
            allowed = {YES: [1], NO: [0], UNSURE: [0, 1]}[answer]
            self.check(found[text] in allowed, LOST, f"the {answer} message {text!r} is there {found[text]} times")

    def _replies(self, story, state):
        found = {each["text"].split()[0]: each["text"] for each in state["messages"] if each["role"] == "assistant"}
        for name, text in found.items():
            self.check(self.model.sent.get(name, "").startswith(text), STUCK, f"the model never wrote {text!r}")
        for name, text in story.replies.items():
            kept = found.get(name, "").startswith(text) or name in story.replaceable
            self.check(kept, STUCK, f"the partial text {text!r} was shown and then lost")
        story.replies |= found
        asked, *replies = last_exchange(state)
        if state["status"] == "idle" and asked and asked not in story.stopped:
            self.check(replies and replies[-1].endswith(END), STUCK, f"{asked!r} passes for answered with {replies}")

    def _calls(self, story, state):
        found = {call["id"]: call for call in state["calls"]}
        for call_id in story.calls.keys() - found.keys():
            self.check(call_id in story.replaceable, LOST, f"call {call_id} has vanished")
        story.calls |= found
        for call_id, call in found.items():
            taken = [each for each in story.decisions[call_id] if each.answer == YES]
            self.check(len(taken) < 2, ACTION, f"call {call_id} was decided {len(taken)} times")
            for decision in taken[:1]:
                after_approval = [
                    "approved",
                    "running",
                    "done",
                    "failed",
                    "unknown",
                    *["cancelled"] * bool(story.stopped),
                ]
                kept = call["state"] in (after_approval if decision.title else ["denied"])
                kept &= decision.title in (None, call["arguments"].get("title"))
                self.check(kept, LOST, f"{decision} is now {call['state']} with {call['arguments']}")

    def close(self):
        """Compares all that with what the model and the receiving server saw."""
        seen, approved = Counter(self.receiver.actions), set()
        for story in self.stories:
            for call_id, call in story.calls.items():
                decisions = story.decisions[call_id]
                standing = [each for each in decisions if each.answer == YES] or [
                    each for each in decisions if each.answer == UNSURE
                ]
                approved |= {each.title for each in standing}
                if title := call["arguments"].get("title"):
                    self._outcome(call, title, seen[title], replaced=call_id in story.replaceable)
        for title, times in seen.items():
            self.check(times == 1, ACTION, f"the server received {title} {times} times")
            self.check(title in approved, ACTION, f"the server received {title}, which nobody approved")
        for name in self.model.blind:
            self.check(False, ACTION, f"the model was asked about {name} again, and not told that it had acted")
        for problem in self.model.objections:
            self.check(False, STRICT, f"the model was sent {problem}")
        self.tally["actions received"] = len(self.receiver.actions)

    def _outcome(self, call, title, times, *, replaced):
        state = call["state"]
        self.tally[f"writes {state}"] += 1
        if state == "done":
            self.check(times, ACTION, f"{title} is shown as done, and never arrived")
        elif state in ("denied", "cancelled", "refused", "expired") or (
            state == "failed" and title not in self.receiver.refused
        ):
            self.check(not times, ACTION, f"{title} arrived, and is shown as {state}: {call['result']}")
        else:
            self.check(state in ("failed", "unknown") or replaced, STUCK, f"{title} is still {state}")
