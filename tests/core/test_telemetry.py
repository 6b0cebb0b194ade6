import subprocess
import sys
from pathlib import Path

import pytest

_START = """
import importlib, os, sys
importlib.import_module("skillhub")
assert "onnxruntime" not in sys.modules and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
importlib.import_module(sys.argv[1])
import onnxruntime
"""


@pytest.mark.parametrize("module", ["skillhub.engine.embedder", "skillhub.files.child"])
def test_the_model_runtime_keeps_no_device_id_and_no_reports(module, tmp_path):
    """With as bare an environment as a file's reader gets. Its telemetry would keep both in the home folder."""
    environment = {"HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
    subprocess.run([sys.executable, "-c", _START, module], env=environment, check=True, timeout=120)
    assert list(tmp_path.rglob("*")) == []
