"""Finds Chromium. Run as a script, it installs one if there is none."""

import os
import shutil
import subprocess
import sys


def on_path():
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def install():
    if os.geteuid() == 0 and shutil.which("apt-get"):
        # The system's package also brings the libraries that a bare machine lacks.
        subprocess.run("apt-get update -qq && apt-get install -y -qq chromium", shell=True, check=False)
        if on_path() and subprocess.run([on_path(), "--version"], check=False).returncode == 0:
            return
    subprocess.run([sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"], check=True)


if __name__ == "__main__" and not on_path():
    install()
