import errno
import json
import logging
import subprocess
import sys

import pytest

from skillhub.core import logs

SECRET = "-".join(["PLANTED", "words"])  # Not a literal, or it would count as the program's own.


@pytest.fixture
def written(caplog):
    caplog.handler.setFormatter(logs.Lines(as_json=True))
    caplog.set_level("INFO")
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def fail(how):
    try:
        how(f"{SECRET}!")
    except BaseException as error:
        return error


def chained(text):
    try:
        int(text)
    except ValueError as error:
        error.add_note(text)
        raise RuntimeError("The program's own words") from error


def grouped(text):
    raise ExceptionGroup(text, [fail(int), fail({}.__getitem__)])


def disk_full(text):
    raise OSError(errno.ENOSPC, text, text)


def in_a_circle(text):
    first, second = KeyError(text), IndexError(text)
    first.__cause__, second.__cause__ = second, first
    raise first


@pytest.mark.parametrize(
    ("how", "kept"),
    [
        (chained, ["in chained", "ValueError\n", "RuntimeError: The program's own words"]),
        (grouped, ["ExceptionGroup", "ValueError", "KeyError"]),
        (disk_full, ["OSError: No space left on device"]),
        (in_a_circle, ["KeyError", "IndexError"]),
        (lambda text: compile(text, "code", "exec"), ["SyntaxError"]),
    ],
)
@pytest.mark.parametrize("logger", ["skillhub.chat", "library"])
def test_an_error_keeps_its_class_and_frames_and_loses_what_it_quotes(written, logger, how, kept):
    error = fail(how)
    logging.getLogger(logger).error("It failed: %s", error, exc_info=error)
    logging.getLogger(logger).error(error)
    assert "PLANTED" not in str(written())
    assert [text for text in ["Traceback", *kept] if text not in written()[0]["trace"]] == []


def test_a_library_keeps_only_the_words_in_its_source(written):
    log, text = logging.getLogger("library"), f"{SECRET}!"
    log.warning("Try %d of %s", 2, text)
    log.warning("%(what)s failed", {"what": text})
    log.warning("%x is withheld", type("Number", (int,), {})(7))
    log.warning(f"Cannot read {text}")
    log.warning({"text": text}, extra={"fields": {"text": text}})
    assert [line["message"] for line in written()] == ["Try 2 of …", "… failed", "%x is withheld", "…", "…"]
    assert "PLANTED" not in str(written())
    assert all("test_log.py:" in line["at"] for line in written())


def test_a_value_cannot_forge_a_line(caplog):
    caplog.handler.setFormatter(logs.Lines(as_json=False))
    logs.event(logging.getLogger("skillhub.chat"), "model.ended", logging.WARNING, model="a\nb", user=None)
    assert (caplog.text.count("\n"), "user=" in caplog.text) == (1, False)
    assert ' WARNING skillhub.chat: model.ended model="a\\nb" ' in caplog.text


def test_a_log_that_nobody_reads_holds_nothing_up():
    program = """
import logging
from skillhub.core import logs, metrics
(log := logging.getLogger("skillhub.chat")).addHandler(logs.Console())
for _ in range(200):
    log.warning("x" * 10_000)
with metrics.saving() as counts:
    print(counts["lost_log_lines",])
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        assert 50 < float(process.stdout.read()) < 200
