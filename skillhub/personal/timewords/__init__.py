"""Times in the user's own words, English or Chinese, or in ISO 8601. docs/reference/personal-data.md states the rules.

dateparser reads the dates. On its own it drops what it does not know ("tomorrow at 3" keeps the present time of day)
and reads no Chinese clock times, so each phrase is first cut into pieces, and refused if anything is left over.
"""

from skillhub.personal.timewords.errors import Unclear
from skillhub.personal.timewords.resolving import existing, iso, lacks_a_day, moment, period, period_from, start_and_end

__all__ = ["Unclear", "existing", "iso", "lacks_a_day", "moment", "period", "period_from", "start_and_end"]
