"""Tells a full disk or a lost database from a bug. These pass, so the user is told to wait, and results are kept."""

import errno
import sqlite3

from django.db import Error, InterfaceError, OperationalError
from django.utils.translation import gettext_lazy as _

DISK_FULL = _("The server’s disk is full, so this may not have been saved. Tell the administrator, then try again.")
NO_DATABASE = _("The database is not available, so this may not have been saved. Try again in a moment.")
RETRY_SECONDS = 1
_SQLITE_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
# Connection, resources, shutdown, I/O, and a standby after a failover.
_POSTGRESQL_STATES = ("08", "53", "57P", "58", "25006")


def cause(error: BaseException | None) -> str:
    """In the user's words, or nothing if the error is of another kind."""
    if isinstance(error, OSError):
        return str(DISK_FULL) if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
    if not isinstance(error, Error):
        return ""
    original = error.__cause__
    code, state = getattr(original, "sqlite_errorcode", 0) & 0xFF, getattr(original, "sqlstate", None) or ""
    if code == sqlite3.SQLITE_FULL or state == "53100":
        return str(DISK_FULL)
    if code:
        lost = code in _SQLITE_CODES
    elif state:
        lost = state.startswith(_POSTGRESQL_STATES) or getattr(original, "diag").severity_nonlocalized == "PANIC"  # noqa: B009
    else:  # No server answered.
        lost = isinstance(error, OperationalError | InterfaceError)
    return str(NO_DATABASE) if lost else ""
