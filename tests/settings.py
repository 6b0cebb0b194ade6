"""Skillhub's settings for tests that run inside pytest, on a data folder of their own."""

import atexit
import os
import shutil
import tempfile

from tests.support.processes import MODE, TeamServices

for name in [name for name in os.environ if name.startswith(("SKILLHUB_", "DATABASE_URL", "REDIS_URL"))]:
    del os.environ[name]
os.environ["SKILLHUB_DATA_DIR"] = tempfile.mkdtemp(prefix="skillhub-test-")
os.environ["SKILLHUB_MODEL_SEARCH"] = ""
os.environ["SKILLHUB_EMBEDDING_MODEL"] = "off"
atexit.register(shutil.rmtree, os.environ["SKILLHUB_DATA_DIR"])
if MODE == "team":
    _services = TeamServices()
    atexit.register(_services.close)
    os.environ |= _services.new_environment()

from skillhub.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
