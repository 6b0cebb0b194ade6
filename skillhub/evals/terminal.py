"""`skillhub eval`: the same attempts, with no user and no rows."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

import regex

from skillhub.connectors.actions import environment_model
from skillhub.connectors.models import ChatModel
from skillhub.engine.index import Index
from skillhub.evals import triggering
from skillhub.evals.attempts import Outages, Outcome, Stage, attempt, times_to_run
from skillhub.evals.grading import Finding
from skillhub.evals.models import Verdict
from skillhub.evals.speaker import Speaker
from skillhub.library.binding import LoadedSkill
from skillhub.library.routing import card_of_file
from skillhub.skillformat.cases.reading import read_suite

_NOT_XML = regex.compile(r"[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Tried:
    """A case with all its repeats. With none, it was skipped."""

    skill: str
    file: str
    title: str
    outcomes: list[Outcome]
    seconds: float = 0

    @property
    def verdict(self) -> str:
        verdicts = {outcome.verdict for outcome in self.outcomes}
        return next((each for each in (Verdict.FAILED, Verdict.ERROR, Verdict.PASSED) if each in verdicts), "skipped")

    @property
    def rate(self) -> str:
        return f"{sum(each.verdict == Verdict.PASSED for each in self.outcomes)}/{len(self.outcomes)}"

    @property
    def causes(self) -> list[str]:
        failed = (each for outcome in self.outcomes for each in outcome.findings if not each.passed)
        judged = ((each, f" (judged by the model {each.judge})" if each.judge else "") for each in failed)
        return list(dict.fromkeys(f"Expected: {each.expected}{by}. {each.evidence}" for each, by in judged))


def broken(skill: str, file: str, problem: str) -> Tried:
    return Tried(skill, file, "Reading the cases", [Outcome([Finding("Every case can be read", None, problem)])])


def stopped(cause: str) -> Tried:
    return Tried("skillhub", "", "Finishing the run", [Outcome([Finding("Reaches the model", None, cause)])])


def model_named(name: str | None) -> ChatModel | None:
    """The environment's, or else the instance's. Nothing is saved: the instance may be serving with another."""
    if columns := environment_model():
        return ChatModel(source=ChatModel.Source.ENVIRONMENT, **columns | ({"name": name} if name else {}))
    return next((each for each in ChatModel.objects.all() if name in (None, each.name, str(each))), None)


def try_all(skills: Sequence[LoadedSkill], model: ChatModel | None, repeats: int) -> Iterator[Tried]:
    """Each skill meets the others. With no model, only triggering is tried. Raises ProviderError."""
    cards = [card_of_file(each.file, number) for number, each in enumerate(skills, 1) if each.file.model_invocable]
    everyone, speaker, outages = Index(cards), Speaker(model) if model else None, Outages()
    for number, skill in enumerate(skills, 1):
        suite = read_suite(skill.file, skill.files)
        stage = Stage(
            skill, triggering.among(everyone, [number]), speaker, speaker, skill.files, triggers_only=not model
        )
        yield from (broken(skill.slug, "evals", str(problem)) for problem in suite.errors)
        for entry in suite.entries:
            began, outcomes = time.monotonic(), []
            for _ in range(times_to_run(entry.case, has_skill=True, triggers_only=not model, repeats=repeats)):
                outcomes.append(attempt(entry.case, stage))
                outages.note(stage, outcomes[-1])
            yield Tried(skill.slug, entry.path or "SKILL.md", entry.case.title, outcomes, time.monotonic() - began)


def junit(tried: Sequence[Tried]) -> bytes:
    root, by_skill = ElementTree.Element("testsuites", _counts(tried)), dict[str, list[Tried]]()
    for each in tried:
        by_skill.setdefault(each.skill, []).append(each)
    for skill, cases in by_skill.items():
        suite = ElementTree.SubElement(root, "testsuite", _counts(cases), name=_xml(skill))
        for each in cases:
            names = {"classname": skill, "name": each.title, "file": each.file, "time": f"{each.seconds:.3f}"}
            case = ElementTree.SubElement(suite, "testcase", {key: _xml(value) for key, value in names.items()})
            if each.verdict == "skipped":
                ElementTree.SubElement(case, "skipped", message="It needs a model.")
            elif each.verdict != Verdict.PASSED:
                tag, message = (
                    "failure" if each.verdict == Verdict.FAILED else "error",
                    f"{each.rate} passed. {each.causes[0]}",
                )
                ElementTree.SubElement(case, tag, message=_xml(message)).text = _xml("\n".join(each.causes))
            if transcripts := [outcome.transcript for outcome in each.outcomes if outcome.transcript]:
                ElementTree.SubElement(case, "system-out").text = _xml(
                    json.dumps(transcripts, indent=1, ensure_ascii=False)
                )
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _counts(tried: Sequence[Tried]) -> dict[str, str]:
    verdicts = [each.verdict for each in tried]
    names = {"failures": Verdict.FAILED, "errors": Verdict.ERROR, "skipped": "skipped"}
    counts = {name: str(verdicts.count(verdict)) for name, verdict in names.items()}
    return {"tests": str(len(tried)), **counts, "time": f"{sum(each.seconds for each in tried):.3f}"}


def _xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
