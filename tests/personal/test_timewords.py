from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.personal.timewords import Unclear, moment, period

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 10, 10, 0, tzinfo=BERLIN)  # A Wednesday. The clocks go forward on the 28th.


def shown(found):
    text = f"{found.astimezone(BERLIN):%Y-%m-%d %H:%M}" if isinstance(found, datetime) else found.isoformat()
    return text.removeprefix("2027-")


def table(text):
    rows = [line.split(" = ") for line in text.strip().splitlines()]
    return [(phrase, expected) for phrases, expected in rows for phrase in phrases.split(" | ")]


MOMENTS = """
2027-03-11T15:00 | 2027-03-11 15:00 | 2027-03-11T14:00:00Z | 2027-03-11 3pm | 2027/3/11 15:00 = 03-11 15:00
tomorrow at 3 | Tomorrow 3pm | 3 p.m. tomorrow | tomorrow at three | tomorrow afternoon | tomorrow 3 = 03-11 15:00
tomorrow at 3 in the afternoon | tomorrow at 3 o'clock | Thu at 3:00 | Thursday, March 11th at 3 PM = 03-11 15:00
明天下午三点 | 明天3点 | 明天下午3:00 | 明天 15：00 | 明天十五点整 = 03-11 15:00
周四下午三点 | 明天下午三點 | 3月11号下午3点 = 03-11 15:00
tomorrow at 03:00 | tomorrow 3am | tomorrow at 3 in the morning | 明天凌晨三点 | tonight at 3 = 03-11 03:00
tomorrow at 9 | tomorrow morning | 明早九点 | 明天上午 | 9am | 明天早上9点钟 = 03-11 09:00
Friday at noon | noon the day after tomorrow | this Friday 12pm | fri at 12 | 后天中午 | 周五中午十二点 = 03-12 12:00
明天下午两点 | tomorrow at 2pm | 明天中午两点 = 03-11 14:00
下周三上午十点半 | next Wednesday at 10:30 | Wednesday next week at half past ten | 下个星期三10点30分 = 03-17 10:30
下周三十点 | Wednesday at 10am | a week from today at 10 = 03-17 10:00
tonight | tonight at 8 | at 8 | today at 8 | 8 tonight | 今晚八点 | 晚上8点 | 今晚 | this evening at 8 = 03-10 20:00
midnight | tonight at 12 | 今晚十二点 | 12am | tomorrow at 12am | 明天零点 | today at 24:00 = 03-11 00:00
in 20 minutes | twenty minutes from now | in 20 mins | 20分钟后 | 二十分钟以后 | 过二十分钟 = 03-10 10:20
in half an hour | 半小时后 | 半个小时之后 | at 10.30 | at ten thirty = 03-10 10:30
in an hour and a half | in 1.5 hours | 一个半小时后 | in 1 hour and 30 minutes | in ninety minutes = 03-10 11:30
quarter to 3 | 两点三刻 | 下午2点45 | 2.45pm = 03-10 14:45
三点零五分 | five past three = 03-10 15:05
2 hours ago | 两个小时前 | today at 8am = 03-10 08:00
now | 现在 = 03-10 10:00
in 1h30m = 03-10 11:30
end of the month | at the end of this month | 月底 | 本月底 | 这个月月末 = 03-31
end of next month | 下个月底 = 04-30
today | Wednesday | March 10 | the 10th | 今天 | 这周三 = 03-10
in 3 days | 三天后 | 大后天 | Saturday | 13/3 | 3/13/2027 | 13.03.2027 | 13 March | 礼拜六 = 03-13
next Friday | 下周五 | next week Friday = 03-19
in two weeks | 两周后 | 两个星期后 | 下下周三 = 03-24
周日 | 星期天 | Sunday = 03-14
last Friday | 上周五 | 5 days ago = 03-05
本周一 | 前天 = 03-08
the 5th | the 5th of next month | 下个月5号 | 四月五日 | 5号 | 二〇二七年四月五日 = 04-05
evening of April 10 | 4月10日傍晚 = 04-10 18:00
May 3 at 15:00 | 3 May 3pm | May 3 3pm | 五月三日下午三点 = 05-03 15:00
March 3 | 3/3 | 明年3月3日 | Mar. 3rd, 2028 = 2028-03-03
Feb 29 = 2028-02-29
明天上午十二点 | tmrw at 12 = 03-11 12:00
"""
PERIODS = """
tomorrow 7-9pm | 7 to 9pm tomorrow | March 11 7:00-9pm = 03-11 19:00, 03-11 21:00
today | 今天 | 2027-03-10 = 03-10 00:00, 03-11 00:00
tomorrow morning | 明天上午 = 03-11 06:00, 03-11 12:00
this afternoon | 下午 = 03-10 12:00, 03-10 18:00
tonight | 今晚 = 03-10 18:00, 03-11 00:00
this_week | 本周 | 这个星期 = 03-08 00:00, 03-15 00:00
next week | 下周 | 下个礼拜 = 03-15 00:00, 03-22 00:00
next_7_days | the next seven days | 未来七天 | 接下来一周 = 03-10 00:00, 03-17 00:00
the past 3 days | 最近三天 = 03-08 00:00, 03-11 00:00
this weekend | 周末 | 这周末 = 03-13 00:00, 03-15 00:00
next month | April | 下个月 | 四月 | 2027年4月 = 04-01 00:00, 05-01 00:00
March 3 = 03-03 00:00, 03-04 00:00
June 3 2pm = 06-03 14:00, 06-03 15:00
Friday to Monday | 周五到下周一 | from March 12 to March 15 = 03-12 00:00, 03-16 00:00
tomorrow 2pm to 4pm | tomorrow 2-4pm | 明天下午两点到四点 | tomorrow 14:00-16:00 = 03-11 14:00, 03-11 16:00
the next 2 hours = 03-10 10:00, 03-10 12:00
"""
REFUSED = """
Feb 30 | 2月30日 | 2027-02-30 | 31/4/2027 | 2027/13/2 | April 31 at 3pm | 29 February 2027 | 14/13/2027 = no such date
01/02/2027 | 3/4 | 1.2.2027 at 3pm = day first or month first
March 28 at 2:30am | 2027-03-28T02:30 | 3月28日凌晨两点半 = clocks go forward
tomorrow at 25:00 | 13am | 明天25点 | 9:75 = no such time
tomorrow morning at 3pm | 上午十五点 = contradict
Friday March 11 = day of the week
next week | 下个月 | next week at 3pm = more than one day
0001-01-01 | in 900 years = year
soon | tomorrow after lunch | 3pm EST | every Friday | tomorrow or Friday | tomorrow at 3 or 4 = not a date or time
明天下班后 | 每天八点 | 农历五月初五 = not a date or time
13月1日 | 1/2/27 | Friday 13 | not tomorrow | 3pm 4pm | . = not a date or time
"""


@pytest.mark.parametrize(("phrase", "expected"), table(MOMENTS))
def test_a_moment(phrase, expected):
    assert shown(moment(phrase, BERLIN, NOW)) == expected


@pytest.mark.parametrize(("phrase", "expected"), table(PERIODS))
def test_a_period(phrase, expected):
    assert ", ".join(map(shown, period(phrase, BERLIN, NOW))) == expected


@pytest.mark.parametrize(("phrase", "cause"), table(REFUSED))
def test_what_is_unclear_is_refused_with_its_cause(phrase, cause):
    with pytest.raises(Unclear, match=cause):
        moment(phrase, BERLIN, NOW)


@pytest.mark.parametrize(
    ("now", "phrase", "expected"),
    [
        ("2027-03-10T22:59Z", "tomorrow at 3", "03-11 15:00"),
        ("2027-03-10T23:01Z", "tomorrow at 3", "03-12 15:00"),
        ("2027-03-10T23:30Z", "tonight at 1", "03-11 01:00"),
        ("2027-03-10T23:30Z", "tonight", "03-11 20:00"),
        ("2027-03-27T22:30Z", "tomorrow at 3", "03-28 15:00"),
        ("2027-03-28T00:50Z", "in 20 minutes", "03-28 03:10"),
        ("2027-10-30T22:30Z", "tomorrow at 9", "11-01 09:00"),
        ("2027-10-31T00:50Z", "in 20 minutes", "10-31 02:10"),
        ("2027-12-31T20:00Z", "Jan 2", "2028-01-02"),
    ],
)
def test_around_midnight_and_clock_changes(now, phrase, expected):
    assert shown(moment(phrase, BERLIN, datetime.fromisoformat(now))) == expected


@pytest.mark.parametrize(
    ("phrase", "expected"),
    table("4pm | at 4 | 四点 | 2 hours | 两小时 = 03-19 16:00\n1am = 03-20 01:00\nSaturday at 9 = 03-20 09:00"),
)
def test_an_end_counts_from_its_start(phrase, expected):
    assert shown(moment(phrase, BERLIN, NOW, after=moment("next Friday 2pm", BERLIN, NOW))) == expected


PIECES = sorted(
    {word for phrase, _ in table(MOMENTS) + table(PERIODS) for word in phrase.split()} | {"0", "99", "0000"}
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=4).map(" ".join))
def test_any_words_give_a_result_or_a_message(phrase):
    try:
        found = period(phrase, BERLIN, NOW)
        moment(phrase, BERLIN, NOW)
    except Unclear:
        return
    assert found.start <= found.end
