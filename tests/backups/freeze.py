"""Writes this version's sample to `versions/`, for all later versions to open: python -m tests.backups.freeze

Do it for each release, and never again once that version is out. Given a folder, it writes there, unpacked.
"""

import json
import os
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

import django

FILES = ["data/skillhub.sqlite3", "data/secret.key", "sample.backup", "facts.json"]


def write(folder):
    for name in [name for name in os.environ if name.startswith(("SKILLHUB_", "DATABASE_URL", "REDIS_URL"))]:
        del os.environ[name]
    os.environ |= {"SKILLHUB_DATA_DIR": str(folder / "data"), "DJANGO_SETTINGS_MODULE": "skillhub.settings"}
    os.environ |= {"SKILLHUB_MODEL_URL": "https://model.example/v1", "SKILLHUB_MODEL": "sample"}
    os.environ |= {"SKILLHUB_EMBEDDING_MODEL": "off", "SKILLHUB_LOG_LEVEL": "warning"}
    django.setup()
    from django.db import connection

    from skillhub.backups.saving import save_as
    from skillhub.connectors.actions import sync_environment_model
    from skillhub.server.prepare import prepare_database
    from tests.backups.sample import fill

    prepare_database()
    sync_environment_model()
    (folder / "facts.json").write_text(json.dumps(fill()))
    save_as(folder / "sample.backup", with_keys=True)
    connection.cursor().execute("VACUUM")
    connection.close()


def _anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    if sys.argv[1:]:
        write(Path(sys.argv[1]))
    else:
        target = Path(__file__).parent / "versions" / f"{version('skillhub')}.tar.xz"
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder))
            with tarfile.open(target, "w:xz") as archive:
                for name in FILES:
                    archive.add(Path(folder, name), name, filter=_anonymous)
        print(f"Wrote {target}, {target.stat().st_size // 1024} KiB.")
