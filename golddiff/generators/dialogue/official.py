"""Long terms and notices in official style. Every number is in Chinese numerals, which no tool takes."""

import random
from collections.abc import Iterator
from datetime import timedelta
from itertools import count

from golddiff.engine.world import World
from golddiff.generators.dialogue.scene import SLOT
from golddiff.generators.dialogue.text_files import official_text
from golddiff.generators.taiwan.dates import MINGUO_OFFSET
from golddiff.generators.taiwan.numerals import numeral
from golddiff.generators.wording import choose

SHARE_OF_CLAUSES = 0.9
NOTICES = (7, 9)
# What a notice announces lies months after any request, so it never bears on one.
DAYS_AHEAD = {"past_day": (-90, -31), "issue_day": (-30, -3), "future_day": (75, 200)}

_BANKERS = str.maketrans("一二三四五六七八九十百千", "壹貳參肆伍陸柒捌玖拾佰仟")
_DIGITS = str.maketrans("0123456789", "〇一二三四五六七八九")


class Clerk:
    def __init__(self, world: World, rng: random.Random) -> None:
        self._text = official_text(world)
        self._today = world.settings.now.date()
        self._rng = rng

    def terms(self) -> str:
        lines, article = [self._filled("{operator}{terms_title}（{past_day}修正）")], count(1)
        for number, (title, clauses) in enumerate(self._text.chapters.items(), 1):
            lines.append(f"第{numeral(number)}章　{title}")
            lines += [f"第{numeral(next(article))}條　{text}" for text in self._most_of(clauses)]
        return "\n".join(lines)

    def notices(self) -> str:
        lines = []
        for notice in self._rng.sample(self._text.notices, self._rng.randint(*NOTICES)):
            lines += [
                self._filled("【{operator}公告】{issue_day}　{unit}字第{serial}號"),
                f"主旨：{self._filled(notice.subject)}",
                "公告事項：",
                *(
                    f"{numeral(number)}、{text}"
                    for number, text in enumerate(self._most_of(notice.points), 1)
                ),
            ]
        return "\n".join(lines)

    def _most_of(self, templates: list[str]) -> Iterator[str]:
        kept = self._rng.sample(range(len(templates)), round(len(templates) * SHARE_OF_CLAUSES))
        return (self._filled(templates[place]) for place in sorted(kept))

    def _filled(self, template: str) -> str:
        return SLOT.sub(lambda slot: self._slot(slot[1]), choose([template], self._rng))

    def _slot(self, name: str) -> str:
        rng = self._rng
        match name:
            case _ if name in DAYS_AHEAD:
                day = self._today + timedelta(days=rng.randint(*DAYS_AHEAD[name]))
                return f"民國{numeral(day.year - MINGUO_OFFSET)}年{numeral(day.month)}月{numeral(day.day)}日"
            case "fee" | "sum":
                value = rng.randrange(20, 100, 10) if name == "fee" else rng.randrange(1000, 9000, 500)
                return f"新臺幣{numeral(value).translate(_BANKERS)}元"
            case "few":
                return numeral(rng.randint(3, 7))
            case "many":
                return numeral(rng.choice([10, 14, 15, 20, 30, 45, 60]))
            case "morning":
                return f"上午{numeral(rng.randint(8, 10))}時{rng.choice(['', '三十分'])}"
            case "evening":
                return f"下午{numeral(rng.randint(4, 6))}時{rng.choice(['', '三十分'])}"
            case "serial":
                return f"{self._today.year - MINGUO_OFFSET}{rng.randrange(10**6):06}".translate(_DIGITS)
        return choose(self._text.slots[name], rng)
