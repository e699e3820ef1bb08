"""Amounts, head counts, durations and local units. Each function gives the ways to say its value, if any."""

from golddiff.generators.taiwan.numerals import DIGITS, clipped, financial, numeral, quantity

GRAMS_PER_CATTY = 600
GRAMS_PER_TAEL = 37.5
# The rounded figure of everyday use. A tool that takes square metres must state it.
SQUARE_METRES_PER_PING = 3.3
SHARES_PER_LOT = 1000


def spoken_amounts(dollars: int) -> list[str]:
    """一千二, 兩萬五千塊, 3萬5, 八百萬."""
    myriads, rest = divmod(dollars, 10_000)
    if myriads and not rest:
        return [quantity(dollars), f"{myriads}萬"]
    forms = [f"{quantity(dollars)}塊"]
    if short := clipped(dollars):
        forms += [short] * 3
    if myriads and rest % 1000 == 0:
        forms += [f"{myriads}萬{rest // 1000}", f"{dollars / 10_000:g}萬"]
    return forms


def written_amounts(dollars: int) -> list[str]:
    """一千兩百元, 1,200萬元, 壹萬貳仟元整."""
    forms = [f"{quantity(dollars)}元"] * 2 + [f"{financial(dollars)}元整"]
    myriads, rest = divmod(dollars, 10_000)
    if myriads and rest % 1000 == 0:
        forms += [f"{myriads:,}萬{f'{rest // 1000}千' if rest else ''}元"] * 2
    return forms


def head_counts(people: int) -> list[str]:
    """Forms that do not speak of the user. Right only for a tool that counts children as heads."""
    forms = [f"{quantity(people)}位"]
    for children in (1, 2, 3):
        if max(children, 2) <= (adults := people - children) <= 8:
            forms.append(f"{quantity(adults)}大{quantity(children)}小")
    return forms


def parties(people: int) -> list[str]:
    """A head count as the user would tell it, with themselves in it."""
    if people == 1:
        return ["我一個人", "就我自己"]
    if people == 2:
        return ["兩個大人", "我跟我太太", "我和我先生", "我跟一個朋友", "一大一小"]
    forms = [
        *head_counts(people),
        f"我跟{quantity(people - 1)}個朋友",
        f"我加上另外{quantity(people - 1)}個人",
    ]
    if people <= 6:
        forms += [f"我們一家{quantity(people)}口", f"{quantity(people - 1)}個大人帶一個小孩"]
    if people in (4, 6):
        forms.append(f"我們{quantity(people // 2)}對夫妻")
    return forms


def minutes(count: int) -> list[str]:
    hours, rest = divmod(count, 60)
    if not hours:
        return ["半小時", "半個鐘頭", "三十分鐘"] if rest == 30 else [f"{quantity(rest)}分鐘"]
    whole = quantity(hours)
    if rest == 30:
        return [f"{whole}個半小時", f"{whole}個半鐘頭", f"{hours}.5小時"]
    if rest:
        return [f"{whole}小時{numeral(rest)}分", f"{whole}個小時又{quantity(rest)}分鐘"]
    return [f"{whole}小時", f"{whole}個小時", f"{whole}個鐘頭"]


def days(count: int) -> list[str]:
    weeks, rest = divmod(count, 7)
    if not rest:
        return [f"{quantity(weeks)}{week}" for week in ("週", "個禮拜", "個星期")]
    return [f"{quantity(count)}天", *([f"一個星期又{quantity(rest)}天"] if weeks == 1 and rest < 4 else [])]


def nights(count: int) -> list[str]:
    return [f"{quantity(count + 1)}天{quantity(count)}夜", f"{quantity(count)}個晚上"]


def months(count: int) -> list[str]:
    return _in_halves(count, 12, "年") or [f"{quantity(count)}個月"]


def catties(grams: int) -> list[str]:
    if grams in (75, 150, 450):
        return [f"{quantity(int(grams / GRAMS_PER_TAEL))}兩"] if grams > 75 else ["二兩"]
    return _in_halves(grams, GRAMS_PER_CATTY, "斤") + _in_halves(grams, GRAMS_PER_CATTY, "台斤")


def kilograms(grams: int) -> list[str]:
    return [*_in_halves(grams, 1000, "公斤"), f"{grams / 1000:g}公斤"]


def kilometres(metres: int) -> list[str]:
    if metres < 1000:
        return [f"{quantity(metres)}公尺"]
    return [*_in_halves(metres, 1000, "公里"), f"{metres / 1000:g}公里"]


def dozens(count: int) -> list[str]:
    return _in_halves(count, 12, "打")


def pings(square_metres: float) -> list[str]:
    count = round(square_metres / SQUARE_METRES_PER_PING)
    if round(count * SQUARE_METRES_PER_PING, 1) != square_metres:
        return []
    return [f"{quantity(count)}坪", f"{count}坪"]


def lots(shares: int) -> list[str]:
    return [] if shares % SHARES_PER_LOT else [f"{quantity(shares // SHARES_PER_LOT)}張"]


def tenths(percent: int) -> list[str]:
    """八成, 七成五."""
    whole, rest = divmod(percent, 10)
    return [f"{quantity(whole)}成{DIGITS[rest] if rest else ''}"] if 0 < whole < 10 else []


def discounts(percent_off: int) -> list[str]:
    """A discount is named by what is left to pay: 15% off is 八五折."""
    left = str(100 - percent_off).rstrip("0")
    return [f"打{''.join(DIGITS[int(digit)] for digit in left)}折", f"打{left}折"]


def _in_halves(value: int, size: int, unit: str) -> list[str]:
    halves, rest = divmod(2 * value, size)
    if rest:
        return []
    return [f"半{unit}" if halves == 1 else f"{quantity(halves // 2)}{unit}{'半' * (halves % 2)}"]
