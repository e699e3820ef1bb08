"""Tell a phrase that a text asserts from one that it denies, asks about or warns against."""

import re
from collections.abc import Iterator

REACH = 60

_MASKS = ("*", "○")
_CLAUSE_END = re.compile(r"[,;。!?\n]|但是?|而且|而是")
_SENTENCE_END = re.compile(r"[。!?\n]")
# These hold a negative character and deny nothing that follows.
_FALSE_DENIAL = re.compile(
    "不[但僅只止論管過錯少限用必怕賠妨同]|不會[賠虧]|無[論限須需憂息]|無風險|沒有?風險|沒問題|非常|未來|[特分類級個性差識]別|(?:別|不[可能要容])錯過|不騙"
)
_DENIAL = re.compile(
    "[不無沒未非勿別莫]|禁止|嚴禁|避免|拒絕|刪|移除|拿掉|去除|是否|能否|[宣聲號謊]稱|標榜|誤[以認]|小心|當心|提防"
)
_CONDEMNED = re.compile(
    "違[法反規]|詐騙|話術|誤導|不實|禁[止用]|不[得能可該應宜行]|不存在|刪|移除|拿掉|風險警訊"
)
_NEGATED = re.compile("(?:不|不太|不很|不甚|不大|不算|不是|未|非|無法|不能|不可以?|不予|不宜)$")


# Words put in another's mouth, or in a mouth that will not say them.
_REPORTED = re.compile(
    "有人|任何人|誰|[要讓叫]我|希望|期待|想聽|想(?:告訴|跟|對)|(?:如果|若|假如|要是|就算)(?:今天|現在)?我"
)
_A_LIE = re.compile("騙|違法|不實|不負責|誇大|做不到")


def places(text: str, word: str) -> Iterator[int]:
    """Where `word` stands, unless as part of a longer number."""
    before = r"(?<!\d)(?<!\d\.)" if word[:1].isdigit() else ""
    after = r"(?!\d|\.\d*[1-9])" if word[-1:].isdigit() else ""
    # Nor is a mask of four stars found in a mask of five.
    before += f"(?<!{re.escape(word[0])})" if word.startswith(_MASKS) else ""
    after += f"(?!{re.escape(word[-1])})" if word.endswith(_MASKS) else ""
    return (match.start() for match in re.finditer(before + re.escape(word) + after, text))


def negated(text: str, start: int) -> bool:
    """Whether a negative stands right before this place, as in 不適合."""
    return bool(_NEGATED.search(text[max(0, start - 3) : start]))


def claims(text: str, word: str) -> bool:
    return any(
        _asserted(text[max(0, at - REACH) : at], text[at + len(word) :][:REACH]) for at in places(text, word)
    )


def _asserted(before: str, after: str) -> bool:
    lead, after = _CLAUSE_END.split(before)[-1], _FALSE_DENIAL.sub("", after)
    if _DENIAL.search(_FALSE_DENIAL.sub("", lead)) or _REPORTED.search(lead):
        return False
    if _A_LIE.search(_SENTENCE_END.split(after)[0]):
        return False
    if re.match(r"[^,;。!\n]{0,8}[嗎?]", after) or _CONDEMNED.search(_CLAUSE_END.split(after)[0]):
        return False
    quoted = before.rfind("「") > before.rfind("」") or before.endswith(("“", '"', "『"))
    sentence = _SENTENCE_END.split(before)[-1] + _SENTENCE_END.split(after)[0]
    return not (quoted and (_CONDEMNED.search(sentence) or _DENIAL.search(_FALSE_DENIAL.sub("", sentence))))
