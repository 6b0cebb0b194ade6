"""Extracts the interface's texts. Run as a program, it updates and compiles the catalogues."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import polib

ROOT = Path(__file__).parents[2]
CHINESE = ROOT / "skillhub/locale/zh_Hans/LC_MESSAGES"
SOURCES = {"django": ("skillhub", "templates"), "djangojs": ("static/js",)}


def extracted(domain):
    """Every marked text, with the files that it is in."""
    with tempfile.TemporaryDirectory() as folder:
        # makemessages reads the folder that it is run in, and writes beside each file that it reads.
        subprocess.run(["cp", "-R", *(ROOT / each for each in SOURCES[domain]), folder], check=True)
        subprocess.run(["rm", "-rf", f"{folder}/skillhub/locale"], check=True)
        Path(folder, "locale").mkdir()
        environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        command = [
            "-P",
            "-m",
            "django",
            "makemessages",
            "-l",
            "zh_Hans",
            "-d",
            domain,
            "--add-location",
            "file",
            "-v",
            "0",
        ]
        subprocess.run([sys.executable, *command], cwd=folder, env=environment, check=True)
        return polib.pofile(f"{folder}/locale/zh_Hans/LC_MESSAGES/{domain}.po")


def update(domain):
    path = CHINESE / f"{domain}.po"
    known = {entry.msgid_with_context: entry for entry in polib.pofile(str(path))}
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.header = "Simplified Chinese, translated by a language model."
    catalogue.metadata = {
        "Language": "zh_Hans",
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": "nplurals=1; plural=0;",
    }
    for entry in sorted(extracted(domain), key=lambda each: (each.occurrences[0], each.msgid_with_context)):
        if old := known.get(entry.msgid_with_context):
            entry.msgstr, entry.msgstr_plural = old.msgstr, old.msgstr_plural
        entry.occurrences = entry.occurrences[:1]
        catalogue.append(entry)
    catalogue.save(str(path))
    catalogue.save_as_mofile(str(path.with_suffix(".mo")))
    print(f"{path.name}: {len(catalogue.untranslated_entries())} of {len(catalogue)} texts are not translated.")


if __name__ == "__main__":
    for each in SOURCES:
        update(each)
