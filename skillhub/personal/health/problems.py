"""Why an import failed. It is stored as a cause and facts, and put into words when someone reads it."""

from typing import Any

from django.utils.translation import gettext_lazy as _

CAUSES = {
    "empty": _("The file is empty."),
    "zip": _("The zip is damaged or was cut short. Export or download it again."),
    "password": _("The zip has a password. Unpack it, and upload the file inside."),
    "no_member": _("The zip holds neither an Apple Health export nor one CSV file. Unpack it, and upload one file."),
    "too_large": _("Unpacked, the file is larger than %(gigabytes)s GB."),
    "not_health": _("This is not an Apple Health export. Upload export.zip, or the export.xml in it."),
    "cut_short": _("The export stops before its end, so it was cut short. Export or download it again."),
    "xml": _("Line %(line)s of the export is damaged (%(text)s). Export it again."),
    "csv": _("Line %(line)s cannot be read (%(text)s). Look for a missing quotation mark."),
    "encoding": _("This is not UTF-8 text. In your spreadsheet, save it as “CSV UTF-8”."),
    "no_heading": _(
        "No heading was found. A CSV file needs the columns date, metric, value and unit, "
        "or a date and a column for each metric, such as “Steps”."
    ),
    "two_columns": _("The columns “%(first)s” and “%(second)s” mean the same. Remove one."),
    "too_many_cells": _("Line %(line)s has more cells than the heading. Put a number with a comma in quotation marks."),
    "date": _("Line %(line)s: “%(text)s” is not a date. Write it like 2026-12-30."),
    "date_order": _("Line %(line)s: in “%(text)s”, the day or the month could be first. Write it like 2026-12-30."),
    "date_range": _("Line %(line)s: “%(text)s” is in the future, or before 1970."),
    "number": _("Line %(line)s: “%(text)s” is not a number."),
    "decimal_mark": _("Line %(line)s: “%(text)s” could be thousands or a fraction. Write it like 1234 or 1.23."),
    "incredible": _("Line %(line)s: “%(text)s” is not a possible value for %(metric)s. Check it and its unit."),
    "unit": _("Line %(line)s: “%(text)s” is not a unit for %(metric)s. Use one such as %(examples)s."),
    "no_unit": _(
        "Line %(line)s: %(metric)s needs a unit, such as %(examples)s. "
        "Give it in a unit column, or in brackets after the heading."
    ),
    "two_totals": _(
        "Lines %(first)s and %(line)s give different totals of %(metric)s for one day. Keep one, or add their times."
    ),
    "nothing": _("The file has no steps, distance, energy, heart rate, sleep, weight or workouts."),
    "too_much": _("The file is damaged, or holds more than one import can take. Try a fresh or smaller export."),
    "disk": _("The server could not unpack the file. Its disk may be full."),
    "workers": _("The server stopped several times during this import. Try again."),
}


def in_words(problem: dict[str, Any]) -> str:
    return str(CAUSES[problem["cause"]]) % problem if problem else ""
