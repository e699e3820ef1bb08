"""Dates and times. A phrase that two readers could take differently is never offered."""

from datetime import date, time, timedelta

from golddiff.generators.taiwan.numerals import numeral, quantity

MINGUO_OFFSET = 1911
WEEKDAYS = "一二三四五六日"
SUNDAY = 6

_NEAR_DAYS = {-2: "前天", -1: "昨天", 0: "今天", 1: "明天", 2: "後天", 3: "大後天"}
_WEEKS = {-1: "上", 0: "這", 1: "下", 2: "下下"}
_PARTS_OF_DAY = ((1, "凌晨"), (6, "早上"), (10, "上午"), (12, "中午"), (13, "下午"), (18, "晚上"))


def minguo_month(day: date) -> str:
    return f"民國{day.year - MINGUO_OFFSET}年{day.month}月"


def minguo_day(day: date) -> str:
    return f"{minguo_month(day)}{day.day}日"


def near_day(today: date, day: date) -> str | None:
    """明天, 後天 and their like."""
    return _NEAR_DAYS.get((day - today).days)


def week_day(today: date, day: date, week: str = "週") -> str | None:
    """下週三 and its like, for weeks that begin on Monday. `week` may also be 禮拜 or 星期.

    None on or for a Sunday, which people put in either week, and for a day of this week that has passed.
    """
    weeks = (day - (today - timedelta(days=today.weekday()))).days // 7
    if SUNDAY in (today.weekday(), day.weekday()) or weeks not in _WEEKS or (weeks == 0 and day <= today):
        return None
    return f"{_WEEKS[weeks]}{week}{WEEKDAYS[day.weekday()]}"


def clock(moment: time) -> str:
    """下午兩點半. The hour after midnight has no safe name, so it raises `ValueError`."""
    if moment.hour == 0:
        raise ValueError("晚上十二點 can mean either of two days")
    part = next(name for start, name in reversed(_PARTS_OF_DAY) if moment.hour >= start)
    hour = f"{part}{quantity((moment.hour - 1) % 12 + 1)}點"
    if moment.minute in (0, 30):
        return f"{hour}半" if moment.minute else hour
    return f"{hour}{'零' if moment.minute < 10 else ''}{numeral(moment.minute)}分"
