"""Coverage-guided fuzzing, by hand. Needs `pip install atheris`.

    python -m tests.fuzz TARGET [SECONDS]

It prints the shortest input for each place that failed. An input that takes 10 seconds ends the run.
"""

import os
import sys
import tempfile
import traceback
from pathlib import Path

import atheris
import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
with atheris.instrument_imports(include=["skillhub"]):
    django.setup()
    from tests.fuzz.targets import TARGETS

check, samples = TARGETS[sys.argv[1]]
shortest = {}


def attempt(data):
    try:
        check(data)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
        if place not in shortest or len(data) < shortest[place]:
            shortest[place] = len(data)
            print(f"FAILED {place}: {data!r}", flush=True)


with tempfile.TemporaryDirectory() as corpus:
    for number, sample in enumerate(samples):
        Path(corpus, str(number)).write_bytes(sample)
    seconds = sys.argv[2] if sys.argv[2:] else 60
    options = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=1000", f"-artifact_prefix={corpus}/"]
    atheris.Setup([sys.argv[0], corpus, *options], attempt)
    atheris.Fuzz()
