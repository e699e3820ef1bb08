"""Read numbers as Taiwan writes them: 1,200萬, ３７９７０, 兩萬五, 一點五萬, 參拾萬."""

import re
from dataclasses import dataclass
from decimal import Decimal

from golddiff.validators.banking.reading import plain

_DIGITS = str.maketrans("零○一二兩三四五六七八九壹貳參叁肆伍陸柒捌玖拾佰仟", "0012234567891233456789十百千")
_SMALL = {"十": 10, "百": 100, "千": 1000}
_LARGE = {"萬": 10**4, "億": 10**8, "兆": 10**12}
_SPELLED = "零○一二兩三四五六七八九壹貳參叁肆伍陸柒捌玖"
_NUMBER = re.compile(
    rf"((?<![\d%])-(?:nt)?\$?|負)?([\d{_SPELLED}十拾](?:[\d{_SPELLED}十百千拾佰仟萬億兆]|\.(?=\d)|點(?=[{_SPELLED}])){{0,40}})"
)
_TOKEN = re.compile(r"\d+(?:\.\d+)?|\D")


@dataclass(frozen=True)
class Found:
    value: Decimal
    in_digits: bool
    # The text that follows, which starts with the unit if there is one.
    rest: str


def numbers_in(text: str) -> list[Found]:
    text = re.sub(r"百分之([\d.十點零一二三四五六七八九]{1,12})", r"\1%", plain(text))
    found = []
    for match in _NUMBER.finditer(text):
        value = _value(match[2])
        found.append(Found(-value if match[1] else value, match[2][0].isdigit(), text[match.end() :][:8]))
    return found


def _value(written: str) -> Decimal:
    tokens = _TOKEN.findall(written.translate(_DIGITS).replace("點", "."))
    total = group = pending = Decimal(0)
    last_unit = 0
    for token in tokens:
        if token in _SMALL:
            group, pending, last_unit = group + (pending or 1) * _SMALL[token], Decimal(0), _SMALL[token]
        elif token in _LARGE:
            last_unit = _LARGE[token]
            # In 一萬億 the larger unit multiplies all that came before it.
            total = (
                (total + group + pending) * last_unit
                if total < last_unit
                else total + (group + pending) * last_unit
            )
            group = pending = Decimal(0)
        elif token != ".":
            pending = Decimal(token)
    # 兩萬五 leaves its last unit unsaid; 兩萬零五 does not.
    if last_unit >= 100 and len(tokens[-1]) == 1 and pending:
        pending *= last_unit // 10
    return total + group + pending
