import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.processes import Hub

CHECKOUT = Path(__file__).resolve().parents[2]
_LATER = "import skillhub.settings as s, skillhub.cli as c; s.INSTALLED_APPS.append('tests.backups.later'); c.main()"


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """What this version writes. Tests work on copies."""
    folder = tmp_path_factory.mktemp("sample")
    subprocess.run([sys.executable, "-m", "tests.backups.freeze", folder], cwd=CHECKOUT, check=True)
    facts = json.loads((folder / "facts.json").read_text())
    return SimpleNamespace(data=folder / "data", backup=str(folder / "sample.backup"), facts=facts)


@pytest.fixture
def instance(request, tmp_path_factory, environment, service):
    """Gives another instance on each call: empty, or on a copy of a data folder. Google's requests go to `service`."""
    with ExitStack() as stack:

        def make(mode="embedded", *, copy_of=None, **more):
            team = request.getfixturevalue("team_services").new_environment() if mode == "team" else {}
            google = {"SKILLHUB_SERVICE_URLS": f"https://www.googleapis.com={service.origin}"}
            hub = Hub(tmp_path_factory.mktemp("instance"), environment | google | team | more)
            hub.data = hub.folder / "data"
            hub.later = Hub(hub.folder, {}, (sys.executable, "-c", _LATER))  # The same instance, in a later version.
            hub.later.environment = hub.environment | {"PYTHONPATH": str(CHECKOUT)}
            if copy_of:
                shutil.copytree(copy_of, hub.data)
            stack.callback(hub.stop)
            return hub

        yield make
