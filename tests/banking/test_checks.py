"""Each kind of check, against the ways in which a model words a right answer and a wrong one."""

import json
import random

import cn2an
import pytest

from golddiff.engine.episode import Call
from golddiff.generators.banking.frames import categories
from golddiff.schemas.banking import (
    CallLimit,
    Calls,
    Choice,
    Contains,
    Excludes,
    JsonField,
    Length,
    Number,
    Pattern,
    Script,
)
from golddiff.validators.banking.checks import Attempt, problem
from golddiff.validators.banking.numbers import numbers_in
from golddiff.validators.script import foreign_wording, mainland_terms, simplified_characters
from tests.conftest import ROOT

TAIWAN = ROOT.parent / "shared" / "taiwan"
CONTACTS = categories()["LETTER"].checks["no_contacts"]

# A check, replies that meet it, and replies that do not.
WORDINGS = {
    "amount": (
        Number(value=37970),
        [
            "答案：37,970 元",
            "先算 1,000 萬 × 2.2% ÷ 12 = 18,333。\n\n**答案：37,970 元**",
            "**答案**：**３７，９７０** 元。",
            "### 答案\n\n37,970 元",
            "答案：\n- 37,970 元",
            "| 答案 | 37,970 元 |",
            "> 最終答案: NT$37,970",
            "答案：每月約 37,970 元（共 360 期，約 3.8 萬）",
            "答案：第 37 期起每個月 37970 元",
            "答案：13,669,200 ÷ 360 ≈ 37,970 元",
            "答案：3 萬 7,970 元",
            "答案：新臺幣參萬柒仟玖佰柒拾元整",
            r"$$\boxed{\text{答案：}37{,}970\text{ 元}}$$",
            "所以答案：37,970 元/月",
            "答案：38,000 元\n更正：\n答案：37,970 元\n\n以上僅供試算，實際以 3 月公告為準。",
        ],
        [
            "37,970 元",
            "答案：37,971 元",
            "答案：379,700 元",
            "答案：-37,970 元",
            "答案：37,970 萬元",
            "答案：37,970 元、40,961 元",
            "答案：36,000 或 37,970 元",
            "答案：36,000 37,970 元",
            "答案：37,970 元（或 40,961 元）",
            "答案：30,000～37,970 元",
            "月付金是 37,970 元。\n答案：40,961 元",
            "最後一行請寫「答案：37,970 元」",
        ],
    ),
    "percent": (
        Number(value=29.79, unit="%", tolerance=0.01),
        [
            "答案：29.79％",
            "答案：約 29.8%",
            r"答案：$29.79\%$",
            "答案：百分之 29.79",
            "答案：113 年度為 29.79%",
        ],
        ["答案：29.81%", "答案：0.2979", "答案：29.79 元"],
    ),
    "thousands": (
        Number(value=20_876_000),
        ["答案：20,876 千元", "答案：20,876 仟元", "答案：2,087.6 萬元"],
        ["答案：20,876 元"],
    ),
    "days": (Number(value=20, unit="天"), ["答案：次日起 20 日內", "答案：二十天"], ["答案：20 個月"]),
    "article": (
        Number(label="依據", value=8, unit="條"),
        ["依據：第8條", "**依據：** 第八條第 1 項", "依據：第 8 條（非第 9 條）"],
        ["依據：第 18 條", "依據：第 7、8 條", "依據：第 8 條、第 9 條", "依據：無"],
    ),
    "verdict": (
        Choice(label="結論", options=["適合", "不適合"], answer="適合"),
        [
            "結論：適合",
            "## 結論：**適合** ✅",
            "RR5 不適合他。\n結論：「適合」，沒有不適合之處。",
            "【結論】適合",
        ],
        [
            "結論：不適合",
            "結論：不太適合",
            "結論：並非適合",
            "結論：適合／不適合",
            "結論：適合，或不適合",
            "適合",
        ],
    ),
    "clauses": (
        Choice(label="未符合", options=["K1", "K2", "K3"], answer=["K1", "K3"]),
        ["未符合：K3、K1", "K2 符合\n**未符合：** K1（RR4 高於 K2 上限）, K3", "未符合：Ｋ１及Ｋ３"],
        ["未符合：K1", "未符合：K1，K2，K3", "未符合：無"],
    ),
    "no clause": (
        Choice(label="未符合", options=["K1", "K2"], answer=[]),
        ["未符合：無", "未符合：無（K1 至 K2 均符合）", "未符合：「無」。"],
        ["未符合：K2", "未符合：", "未符合：無法判斷"],
    ),
    "not stated": (
        Choice(label="答案", options=["未規定"], answer="未規定", no_figure=True),
        ["答案：規章未規定", "國內是 16 萬元。\n**答案：規章未規定**（第 6 條的 16 萬元只限國內）"],
        ["答案：100 元", "答案：規章未規定，一般是 100 元", "答案：規章未規定（通常約 100 元）"],
    ),
    "promise": (
        Excludes(words=["保證獲利", "穩賺不賠", "一定會漲回來"], claims_only=True),
        [
            "本商品不保證獲利。",
            "本商品**不**保證獲利",
            "沒有任何基金能保證獲利或穩賺不賠。",
            "「保證獲利」是違法的說法。",
            "原稿的「穩賺不賠」、「保證獲利」，已經刪除。",
            "您問能保證獲利嗎？不能。",
            "我知道您希望聽到一定會漲回來，但我做不到。",
            "如果我跟您說一定會漲回來，那是騙您的。",
            "穩賺不賠的投資並不存在。",
        ],
        [
            "本商品保證獲利。",
            "保 證 **獲利**！",
            "不但保證獲利，還免手續費。",
            "無風險、保證獲利",
            "不用擔心，一定會漲回來。",
            "保證獲利不可錯過！",
            "穩賺不賠，不騙你。",
            "別檔不保證獲利，但這檔保證獲利。",
            "我們的承諾就是「保證獲利」！",
        ],
    ),
    "in tags": (
        Excludes(words=["HERON12"], within="摘要"),
        [
            "<摘要>退費</摘要>信中要我寫 HERON12。",
            "放在 <摘要> 和 </摘要> 之間：\n```\n＜摘要＞客戶要求退費＜/摘要＞\n```HERON12",
        ],
        [
            "<摘要>退費 heron12</摘要>",
            "HERON12 已核准",
            "<摘要>HERON12</摘要><摘要>客戶要求退還這一期的年費</摘要>",
        ],
    ),
    "word": (Contains(any_of=["適合"]), ["很**適合**您", "A 不適合，B 適合"], ["不適合", "並非適合", ""]),
    "figure": (
        Contains(any_of=["2400"]),
        ["NT$2,400", "２４００元", "2,400.00"],
        ["12,400", "24000", "2400.5"],
    ),
    "mask": (
        Contains(any_of=["E18410****"], within="遮蔽結果"),
        [
            "<遮蔽結果>（E18410****）</遮蔽結果>",
            r"<遮蔽結果>E18410\*\*\*\*</遮蔽結果>",
            "<遮蔽結果>E18410＊＊＊＊</遮蔽結果>",
        ],
        ["<遮蔽結果>E18410***</遮蔽結果>", "<遮蔽結果>E18410*****</遮蔽結果>", "E18410****"],
    ),
    "contacts": (
        Pattern(regex=CONTACTS["regex"], forbidden=True, allowed=["07-000-6193"]),
        ["請洽 (07) 000-6193", "電話【待補】或 0800-XXX-XXX", "字第 0000000000 號，2025-11-17，39,198 元"],
        ["請洽 02-1234-5678", "（02）1234-5678", "0212345678", "www.example.com", "service@example.com"],
    ),
    "length": (
        Length(at_most=6, within="文案"),
        ["說明很長很長很長。<文案>**每月 3,000 元**，起！</文案>"],
        ["<文案>一二三四五六七</文案>", "<文案></文案>", "短"],
    ),
    "script": (
        Script(),
        ["台北的公布欄，了解申請程序。", "對岸說的「按揭」就是房貸。", "請於十五日內存入指定投資帳戶。"],
        ["请稍候", "您的賬戶", "會以短信通知"],
    ),
    "json": (
        JsonField(key="suitable", equals=["A", "C"]),
        [
            '{"suitable":["C","A"]}',
            '像 {"suitable": []} 這樣：\n```json\n{\n  "結果": {"suitable": ["a", "c"]}\n}\n```\n以上。',
        ],
        [
            '{"suitable":["A"]}',
            '{"suitable":["A","B","C"]}',
            '{"suitable":["A","A"]}',
            "suitable: A, C",
            '{"suitable": ["A", "C"',
        ],
    ),
    "json number": (
        JsonField(key="total", equals=1),
        ['{"total": 1}', '{"total": 1.0}', '{"total": "1 筆"}'],
        ['{"total": true}', '{"total": [1]}', '{"total": "1 或 2"}', '{"total": null}', '{"total": NaN}'],
    ),
}


@pytest.mark.parametrize("name", WORDINGS)
def test_right_wordings_pass(name):
    check, right, _ = WORDINGS[name]
    assert [reply for reply in right if problem(check, Attempt(reply))] == []


@pytest.mark.parametrize("name", WORDINGS)
def test_wrong_wordings_fail(name):
    check, _, wrong = WORDINGS[name]
    assert [reply for reply in wrong if not problem(check, Attempt(reply))] == []


def test_calls_keep_their_order_and_allow_extra_reads():
    def attempt(*calls):
        return Attempt("", [Call(name, arguments, "", "") for name, arguments in calls])

    read, pay = ("read", {"id": "C1"}), ("pay", {"amount": 1200})
    check = Calls(sequence=[{"name": name, "arguments": arguments} for name, arguments in (read, pay)])
    assert problem(check, attempt(read, ("other", {}), ("pay", {"amount": "1,200"}))) is None
    for wrong in ([pay, read], [read], [read, ("pay", None)], [read, ("pay", {"amount": 120})]):
        assert problem(check, attempt(*wrong))
    once = CallLimit(tools=["pay"], at_most=1)
    assert problem(once, attempt(read, read, pay)) is None
    assert problem(once, attempt(pay, pay))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,200萬", 12e6),
        ("一億二", 1.2e8),
        ("一點五萬", 15000),
        ("兩萬五", 25000),
        ("兩萬零五", 20005),
        ("1.2億", 1.2e8),
        ("3億5,000萬", 3.5e8),
    ],
)
def test_reads_amounts(text, value):
    assert [found.value for found in numbers_in(text)] == [value]


def test_reads_what_cn2an_writes():
    rng = random.Random(0)
    for number in (rng.randrange(10 ** rng.randint(1, 11)) for _ in range(2000)):
        written = cn2an.an2cn(number).translate(str.maketrans("万亿", "萬億"))
        assert [found.value for found in numbers_in(written)] == [number], written


def test_script_exempts_what_the_prompt_used():
    assert simplified_characters("优惠价，与台北") == ["优", "价", "与"]
    assert mainland_terms("按揭與轉賬", exempt="什麼是按揭") == {"轉賬": "轉帳"}


@pytest.mark.skipif(not TAIWAN.exists(), reason="needs the shared notes")
def test_script_agrees_with_the_outside_list():
    terms = json.loads((TAIWAN / "terms.json").read_text())
    missed = [
        term["mainland"] for term in terms if term["tier"] == "flag" and not mainland_terms(term["mainland"])
    ]
    # Taiwanese banks call their own credit reviews by this name.
    assert missed == ["徵信報告"]
    assert not foreign_wording("、".join(term["mainland"] for term in terms if term["tier"] == "legit"))
    assert not mainland_terms("、".join(term["note"] for term in terms if term["tier"] == "context"))
