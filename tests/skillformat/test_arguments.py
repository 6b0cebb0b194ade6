import pytest

from skillhub.skillformat import MAX_SKILL_BYTES, fill_arguments


@pytest.mark.parametrize(
    ("instructions", "arguments", "expected"),
    [
        ("Price $ARGUMENTS.", " two jars ", "Price two jars."),
        ("$ARGUMENTS[1], $ARGUMENTS[0]", 'honey "wax candles"', "wax candles, honey"),
        ("$ARGUMENTS[0] $ARGUMENTS[1]", r"it's C:\hive", r"it's C:\hive"),
        ("<$ARGUMENTS[4]>", "honey", "<>"),
        ("$5, $0.50, $ARGUMENTS_FILE", "honey", "$5, $0.50, $ARGUMENTS_FILE"),
        ("$ARGUMENTS", r"\1 $ARGUMENTS[0]", r"\1 $ARGUMENTS[0]"),
        ("查询$ARGUMENTS的价格", "蜂蜜", "查询蜂蜜的价格"),
    ],
)
def test_fill_arguments(instructions: str, arguments: str, expected: str) -> None:
    assert fill_arguments(instructions, arguments) == expected


def test_the_result_cannot_swell_without_bound() -> None:
    assert len(fill_arguments("$ARGUMENTS " * 1000, "z" * 100_000)) < 2 * MAX_SKILL_BYTES
