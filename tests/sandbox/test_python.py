import re
import uuid
from contextlib import ExitStack

import psutil
import pytest

from skillhub.tools.base import MAX_RESULT, ToolContext, ToolError
from skillhub.tools.sandbox import limits
from skillhub.tools.sandbox.built_in import run_python

PRINTS = {
    "print(6 * 7)": "42",
    "x = 2\r\nif x:\r\n    print('a')\r\nx ** 10  # the answer": "a\n1024",
    "é = 'ü'; é, 1": "('ü', 1)",
    "(1 +\n 2)": "3",
    "print('no end', end='')": "no end",
    "x = 1": "The code ran and printed nothing. Use print() to see a value.",
    "from decimal import Decimal\nDecimal('0.1') + Decimal('0.2')": "Decimal('0.3')",
    "import time\ntime.sleep(100)\n'awake'": "'awake'",
}


@pytest.mark.parametrize(("code", "printed"), PRINTS.items())
def test_it_gives_what_is_printed_and_the_last_value(use, code, printed):
    assert use("run_python", code=code) == printed


def test_every_module_that_the_description_names_imports(use):
    modules = re.search(r"modules: (.*?)\.", run_python.description)[1]
    assert use("run_python", code=f"import {modules}\nstatistics.mean([1, 2])") == "1.5"


def test_the_clock_is_the_users(ada, use):
    ada.time_zone = "Asia/Tokyo"
    assert use("run_python", code="import datetime\ndatetime.datetime.now().astimezone().strftime('%z')") == "'+0900'"


FAULTS = {
    "print('yet')\ndef f():\n    return 1 / 0\nf()": "by zero\n  line 3: return 1 / 0\n  line 4: f()\nOutput:\nyet",
    "x = 1\ny = (": "line 2: y = (",
    "\n\nimport numpy": "No module named 'numpy'\n  line 3",
    "def f(): f()\nf()": "RecursionError",
    f"open({__file__!r}).read()": "PermissionError",
    "import os\nos.environ": "not supported",
    "import socket": "No module named 'socket'",
    "'a' * 10**9": "memory limit of 256 MiB.\n  line 1",
    "x = []\nwhile True: x.append('a' * 10**6 + str(len(x)))": "memory limit",
    "while True:\n    try: print('x' * 99)\n    except BaseException: pass": "printing more than 1 MiB",
    "x = [0] * 1000\n[x] * 1000": "printing more than 1 MiB",
    "raise ValueError('x' * 10**6)": "ValueError: xxx",
    "(" * 5000 + ")" * 5000: "line 1",
}


@pytest.mark.parametrize(("code", "cause"), FAULTS.items(), ids=lambda text: text[:30])
def test_a_failure_names_its_cause_and_leaves_no_process(use, code, cause):
    before = set(psutil.Process().children())
    with pytest.raises(ToolError, match=re.escape(cause)) as failure:
        use("run_python", code=code)
    assert len(str(failure.value)) < MAX_RESULT
    assert set(psutil.Process().children()) <= before


def test_an_endless_loop_cannot_catch_its_deadline(use):
    with pytest.raises(ToolError, match=r"time limit of 0\.5 s\.\nOutput:\nbegun"):
        use(
            "run_python",
            0.5,
            code="print('begun')\nwhile True:\n try:\n  while True: pass\n except BaseException: pass",
        )


def test_long_output_keeps_both_ends(use):
    text = use("run_python", code="for n in range(50_000): print(n)")
    assert re.fullmatch(r"0\n1\n.*bytes of output are left out.*\n49999", text, re.DOTALL)
    assert len(text) < MAX_RESULT


def test_one_users_runs_never_take_anothers_place(ada, join):
    def attempt(user):
        return run_python.run(ToolContext(uuid.uuid4(), 1, user), {"code": "1"})

    with ExitStack() as running:
        for _ in range(limits.RUNS_AT_ONCE):
            running.enter_context(limits.a_place(ToolContext(uuid.uuid4(), 1, ada)))
        assert attempt(join("bo")) == "1"
        with pytest.raises(ToolError, match="other pieces of your code"):
            attempt(ada)
    assert attempt(ada) == "1"
