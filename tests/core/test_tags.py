import re

import pytest

from skillhub.core.tags import revealed


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("\u2764\ufe0f \U0001f469\U0001f3fd\u200d\U0001f4bb \u2764\ufe0f\u200d\U0001f525", []),
        ("\u2764\ufe0f\ufe0f\ufe01", ["FE0F", "FE01"]),
        ("a\ufe0f b\u200dc \u2764\u200d \u202e", ["FE0F", "200D", "200D", "202E"]),
    ],
)
def test_only_what_belongs_to_an_emoji_goes_unmarked(text, marked):
    assert re.findall(r"U\+(\w+)", revealed(text)) == marked
