MONTH_DAY_FORMAT = "n月j日"  # Django's own pads the month with a zero here, and nowhere else.
