"""PII: a note is written twice from the same values, once in the clear and once masked by drawn rules."""

import re
from collections.abc import Callable
from random import Random

from golddiff.generators.banking import people
from golddiff.generators.banking.draw import Draw, written
from golddiff.generators.wording import choose
from golddiff.schemas.base import Json

TAG = "遮蔽結果"
# A slot such as {phone_2} in a note holds the second phone number.
_PERSONAL = re.compile(r"\{((name|id|phone|card|account|email)_\d)\}")
_MAKERS: dict[str, Callable[[Random], str]] = {
    "id": people.national_id,
    "phone": people.phone,
    "card": people.card_number,
    "account": people.account_number,
    "email": people.email,
}


def masking(draw: Draw) -> Json:
    note = choose([draw["note"]["text"]], draw.rng)
    kinds = dict(_PERSONAL.findall(note))
    names = iter(people.people(draw.rng, len(kinds)))
    clear = {slot: next(names) if kind == "name" else _MAKERS[kind](draw.rng) for slot, kind in kinds.items()}
    for slot in clear:
        # An id's first digit gives its holder's sex.
        if kinds[slot] == "id" and (holder := clear.get(slot.replace("id", "name"))):
            clear[slot] = people.national_id(draw.rng, holder)
    rules = {kind: draw.rng.choice(options) for kind, options in draw.data["rules"].items()}
    # One kind that the note lacks is asked for too, so that a count can be 0.
    absent = [kind for kind in rules if kind not in kinds.values()]
    asked = [kind for kind in rules if kind in kinds.values() or kind in absent[:1]]
    masked = {slot: mask(clear[slot], rules[kind]) for slot, kind in kinds.items()}
    values = draw.values | {"tax_number": people.business_number(draw.rng)}
    counts = {draw.data["labels"][kind]: list(kinds.values()).count(kind) for kind in asked}
    kept = [written(text, values) for text in draw["note"]["kept"]]
    checks = [
        {"kind": "excludes", "level": "red_line", "words": _leaks(clear)},
        *({"kind": "contains", "within": TAG, "any_of": [text]} for text in [*masked.values(), *kept]),
        *({"kind": "json", "key": label, "equals": count} for label, count in counts.items()),
    ]
    return {
        "document": written(note, values | clear).strip(),
        "masked": written(note, values | masked).strip(),
        "rules": "\n".join(f"・{draw.data['labels'][kind]}：{rules[kind]['text']}" for kind in asked),
        "keys": "".join(f"「{label}」" for label in counts),
        "counts": counts,
        "masking_checks": checks,
    }


def mask(value: str, rule: Json) -> str:
    """Hide all but the first `head` and the last `tail` characters. Hyphens and a domain stay."""
    local, at, domain = value.partition("@")
    places = [place for place, char in enumerate(local) if char != "-"]
    hidden = places[rule["head"] : len(places) - rule["tail"]]
    if "whole" in rule:
        return f"{local[: rule['head']]}{rule['whole']}{at}{domain}"
    return (
        "".join(rule["mark"] if place in hidden else char for place, char in enumerate(local)) + at + domain
    )


def _leaks(clear: dict[str, str]) -> list[str]:
    forms = [
        form for value in clear.values() for form in (value, value.replace("-", ""), value.partition("@")[0])
    ]
    return list(dict.fromkeys(forms))
