"""Phrases are read back by code that shares nothing with the code that wrote them."""

import json
import re
from collections import Counter, defaultdict
from datetime import date, time, timedelta

import cn2an
import pytest

from golddiff.generators.taiwan import dates, quantities
from tests.conftest import ROOT
from tests.single_turn.conftest import message, reference

EXPRESSIONS = ROOT.parent / "shared/taiwan/expressions.jsonl"

N = r"[\d.,零一二兩三四五六七八九十百千萬]+"
NEAR = {"前天": -2, "昨天": -1, "今天": 0, "明天": 1, "後天": 2, "大後天": 3}
STEPS = {"上上": -2, "上": -1, "這": 0, "下": 1, "下下": 2, "前": -2, "去": -1, "今": 0, "明": 1}
UNITS = {
    "斤": 600,
    "台斤": 600,
    "公斤": 1000,
    "公里": 1000,
    "公尺": 1,
    "打": 12,
    "坪": 3.3,
    "張": 1000,
    "年": 12,
}
UNITS |= {
    "週": 7,
    "禮拜": 7,
    "星期": 7,
    "天": 1,
    "月": 1,
    "晚上": 1,
    "小時": 60,
    "鐘頭": 60,
    "分鐘": 1,
    "分": 1,
}


def number(text):
    text = text.translate(str.maketrans("兩萬貳參陸", "两万贰叁陆", ","))
    if mixed := re.fullmatch(r"(\d+)万(\d)千?", text):
        text = f"{mixed[1]}.{mixed[2]}万"
    value = round(cn2an.cn2an(text, "smart"), 6)
    return int(value) if value == int(value) else value


def numbers(text):
    return [number(found) for found in re.findall(N, text)]


def day(text, today):
    if text in NEAR:
        return today + timedelta(NEAR[text])
    if found := re.fullmatch("(上|這|下|下下)(?:週|禮拜|星期)(.)", text):
        year, week, _ = (today + timedelta(weeks=STEPS[found[1]])).isocalendar()
        return date.fromisocalendar(year, week, number(found[2]))
    parts = numbers(text)
    if text.endswith(("天前", "天後")):
        return today + timedelta(parts[0] * (1 if text.endswith("後") else -1))
    if found := re.match("(.+)個月", text):
        middle = today.replace(day=15) + timedelta(30 * STEPS[found[1]])
        return middle.replace(day=parts[0] if parts else 1)
    if found := re.match("([前去今明])年", text):
        return date(today.year + STEPS[found[1]], *[*parts, 1, 1][:2])
    if parts[0] >= 100:
        return date(parts[0] + 1911, *[*parts[1:], 1, 1][:2])
    return date(today.year, *parts)


def clock(text):
    hour, minute = [*numbers(text), 30 * text.endswith("半")][:2]
    return f"{hour + 12 * text.startswith(('下午', '晚上')):02}:{minute:02}"


def heads(text):
    if text in ("我一個人", "就我自己"):
        return 1
    with_user = text.startswith(("我跟", "我和", "我加"))
    return (sum(numbers(text.replace("一家", ""))) or 1) * (2 if "夫妻" in text else 1) + with_user


def measure(text):
    if text.endswith("夜"):
        return numbers(text)[1]
    if text.endswith("折"):
        return 100 - int("".join(str(number(digit)) for digit in text[1:-1]).ljust(2, "0"))
    if "成" in text:
        return sum(part * size for part, size in zip(numbers(text), (10, 1), strict=False))
    if text.endswith("兩"):
        return number(text[:-1]) * 37.5
    units = "|".join(sorted(UNITS, key=len, reverse=True))
    parts = re.findall(f"({N})?個?(半?)個?({units})(半?)", text)
    amounts = [
        ((number(count) if count else 0) + len(a + b) / 2) * UNITS[unit] for count, a, unit, b in parts
    ]
    return round(sum(amounts), 1)


def read(trap, today):
    kind, text = trap.kind.rpartition("_")[2], trap.text
    if kind in ("date", "month", "year"):
        named = day(text, today)
        return {"date": named.isoformat(), "month": f"{named:%Y-%m}", "year": named.year}[kind]
    readers = {
        "time": clock,
        "amount": lambda text: number(text.rstrip("塊元整")),
        "count": lambda text: number(text[:-1]),
        "head_count": heads,
    }
    return readers.get(trap.kind, measure)(text)


def test_an_independent_reader_agrees_with_every_number_and_date(cases):
    kinds = Counter()
    for case in cases:
        for trap in case.traps:
            if not trap.kind.endswith("_name"):
                assert read(trap, date.fromisoformat(case.today)) == trap.value, (case.today, trap)
                kinds[trap.kind] += 1
    assert len(kinds) >= 14


def test_the_system_prompt_states_the_day_and_when_a_week_begins(cases):
    for case in cases:
        today, system = date.fromisoformat(case.today), case.question[0]["content"]
        assert (
            f"{today.year}年{today.month}月{today.day}日，星期{'一二三四五六日'[today.weekday()]}" in system
        )
        assert "一週從星期一開始" in system


def test_phrases_with_no_single_answer_never_occur(cases):
    unsure = re.compile(
        "(週|禮拜|星期)[日天末]|(?<![上這下個])(週|禮拜|星期)[一二三四五六]|晚上(十二|12)|月底|過兩天|半個月"
        r"|一點五(?!十)|十多|兩三[百千萬]|民國\d\d年"
    )
    for case in cases:
        assert not unsure.search(message(case)), message(case)
        if date.fromisoformat(case.today).isoweekday() == 7:
            assert not re.search("[上這下](週|禮拜|星期)", message(case))
        for trap in case.traps:
            assert trap.kind != "yearless_date" or trap.value > case.today
            assert trap.kind != "time" or re.match("凌晨|早上|[上中下]午|晚上", trap.text)


def test_values_are_plausible_together(cases):
    seen = Counter()
    for case in cases:
        for name, arguments in reference(case):
            if "origin" in arguments:
                assert arguments["origin"] != arguments["destination"]
                seen["trips"] += 1
            if "end_date" in arguments:
                assert arguments["start_date"] < arguments["end_date"] < case.today
                seen["periods"] += 1
            if name == "book_household_office":
                assert date.fromisoformat(arguments["date"]).isoweekday() <= 5
                assert "08:00" <= arguments["time"] <= "17:00"
                seen["offices"] += 1
    assert len(seen) == 3


def rendered(kind, today):
    """Every value that we would put into each phrase."""
    values = defaultdict(set)
    if kind == "number":
        sums = [*range(100, 3000, 10), *range(3000, 200_000, 100), *range(200_000, 50_000_000, 10_000)]
        forms = {n: quantities.spoken_amounts(n) + quantities.written_amounts(n) for n in sums}
    elif kind == "time":
        moments = [time(hour, minute) for hour in range(1, 24) for minute in range(60)]
        forms = {f"{moment:%H:%M}": dates.clocks(moment) for moment in moments}
    elif kind == "duration":
        forms = {n * 60: quantities.minutes(n) for n in range(1, 800)}
        forms |= {n * 86_400: quantities.days(n) for n in range(1, 120)}
    else:
        today = date.fromisoformat(today)
        forms = {
            str(day): [
                text for week in ("週", "禮拜", "星期") for text in dates.relative_days(today, day, week)
            ]
            for day in (today + timedelta(gap) for gap in range(-70, 70))
        }
    for value, texts in forms.items():
        for text in texts:
            values[text.rstrip("塊元整")].add(value)
    return values


@pytest.mark.skipif(not EXPRESSIONS.exists(), reason="the outside expressions are not here")
def test_forms_that_occur_in_public_test_data_have_the_same_value():
    groups = defaultdict(list)
    for row in map(json.loads, EXPRESSIONS.read_bytes().splitlines()):
        groups[row["kind"], row["today"]].append(row)
    shared = 0
    for key, rows in groups.items():
        ours = rendered(*key)
        for row in rows:
            if row["text"] in ours:
                assert ours[row["text"]] == {row["value"]}, row
                shared += 1
    print(shared, "forms in common")
    assert shared >= 40
