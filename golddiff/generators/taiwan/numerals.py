"""Whole numbers in Chinese numerals."""

import re

DIGITS = "零一二三四五六七八九"
_UNITS = ((10**8, "億"), (10**4, "萬"), (1000, "千"), (100, "百"), (10, "十"))


def numeral(number: int) -> str:
    """As in a date or an ordinal: 二, 十二, 一百一十五, 二千零五."""
    return _spelled(number).removeprefix("一") if 10 <= _leading_group(number) < 20 else _spelled(number)


def quantity(number: int) -> str:
    """As before a measure word: 兩, 十二, 兩千兩百."""
    return re.sub(r"(?<!十)二(?=[百千])|^二(?=[萬億]|$)", "兩", numeral(number))


def clipped(number: int) -> str | None:
    """With the last unit left unsaid, as in 一千二 or 兩萬五. None for a number that has no such form."""
    digits = str(number).rstrip("0")
    if len(digits) != 2 or not 100 < number < 100_000:
        return None
    return quantity(int(digits[0]) * 10 ** (len(str(number)) - 1)) + DIGITS[int(digits[1])]


def financial(number: int) -> str:
    """As on a cheque: 壹萬貳仟."""
    return _spelled(number).translate(str.maketrans("一二三四五六七八九十百千", "壹貳參肆伍陸柒捌玖拾佰仟"))


def _leading_group(number: int) -> int:
    while number >= 10**4:
        number //= 10**4
    return number


def _spelled(number: int) -> str:
    for size, unit in _UNITS:
        if number >= size:
            high, rest = divmod(number, size)
            gap = "零" if 0 < rest < size // 10 else ""
            return _spelled(high) + unit + gap + (_spelled(rest) if rest else "")
    return DIGITS[number]
