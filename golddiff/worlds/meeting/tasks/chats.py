"""Selections of whole chats, and the actions on them."""

from collections.abc import Callable

from golddiff import world as w

from . import draws as d
from . import lookups as look
from . import queries as q
from .grouping import remove_members
from .people import BREAKS_CHAT_RULES

_THEIRS = f"chat_id IN {q.TARGETS}"


def _owned(name: str) -> w.Source:
    return w.Source(
        name, sql=f"SELECT * FROM chats WHERE id IN {q.MY_CHATS}", read=lambda api, v: look.my_chats(api)
    )


my_chats = _owned("my_chats")
my_chats_again = _owned("my_chats_again")
others_chats = w.Source(
    "others_chats",
    sql="""SELECT c.* FROM chat_members m JOIN chats c ON c.id = m.chat_id
WHERE m.person_id = {me} AND c.owner_id <> {me}""",
    read=lambda api, v: [chat for chat in api.items("list_chats") if not chat["owned"]],
    needs=[w.FULL_RETRIEVAL],
)


def _last_message(api: w.Client, chat: w.Row) -> str:
    return str(api.call("list_messages", chat_id=chat["id"])["items"][0]["sent_at"][:10])


_LAST_MESSAGE = "(SELECT max(sent_at) FROM messages WHERE chat_id = t.id)"
idle = w.Clause(
    "idle",
    values={"day": w.boundary_day(_LAST_MESSAGE)},
    sql=f"{q.day_of(_LAST_MESSAGE)} [[< ~ <=]] {{day}}",
    keeps=lambda api, t, v: _last_message(api, t) < v.day,
    costly=True,
    needs=[w.BOUNDARY, w.CROSS_STEP],
    topic="activity",
)
lively = w.Clause(
    "lively",
    values={"day": d.days_ago(7, 9, 14, 21)},
    sql=f"{q.day_of(_LAST_MESSAGE)} >= {{day}}",
    keeps=lambda api, t, v: _last_message(api, t) >= v.day,
    costly=True,
    needs=[w.CROSS_STEP],
    topic="activity",
)


def _smaller(name: str, needs: list[str]) -> w.Clause:
    return w.Clause(
        name,
        values={"limit": w.boundary("CASE WHEN t.member_count < 22 THEN t.member_count END", least=6)},
        sql="t.member_count [[< ~ <=]] {limit}",
        keeps=lambda api, t, v: t["member_count"] < v.limit,
        needs=[w.BOUNDARY, *needs],
    )


small_chat = _smaller("small_chat", [])
now_small = _smaller("now_small", [w.OWN_WRITES])
large_chat = w.Clause(
    "large_chat",
    values={"members": w.boundary("CASE WHEN t.member_count < 36 THEN t.member_count END", least=10)},
    sql="t.member_count [[>= ~ >]] {members}",
    keeps=lambda api, t, v: t["member_count"] >= v.members,
    needs=[w.BOUNDARY],
)
nothing_pinned = w.Clause(
    "nothing_pinned",
    sql="NOT EXISTS (SELECT 1 FROM messages WHERE chat_id = t.id AND pinned)",
    keeps=lambda api, t, v: not api.call("get_chat", chat_id=t["id"])["pinned_messages"],
    costly=True,
    needs=[w.CROSS_STEP],
)
never_posted = w.Clause(
    "never_posted",
    sql="NOT EXISTS (SELECT 1 FROM messages WHERE chat_id = t.id AND sender_id = {me})",
    keeps=lambda api, t, v: all(
        each["sender_id"] != look.me(api)["id"] for each in api.items("list_messages", chat_id=t["id"])
    ),
    costly=True,
    needs=[w.CROSS_STEP],
)
not_my_job = w.Clause(
    "not_my_job",
    sql="t.id NOT IN (SELECT chat_id FROM chat_members WHERE person_id = {me} AND admin)",
    keeps=lambda api, t, v: not t["admin"],
)


def _archive(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for chat in rows:
        api.call("archive_chat", chat_id=chat["id"])


def _mute(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for chat in rows:
        if not chat["muted"]:
            api.call("mute_chat", chat_id=chat["id"], muted=True)


def _walk_out(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for chat in rows:
        api.call("leave_chat", chat_id=chat["id"])


archive = w.Action(
    "archive",
    sql=f"UPDATE chats SET archived = TRUE WHERE id IN {q.TARGETS};\n{q.leaving(_THEIRS)}",
    do=_archive,
    needs=[w.CASCADE],
)
mute = w.Action(
    "mute", sql=f"UPDATE chat_members SET muted = TRUE WHERE person_id = {{me}} AND {_THEIRS}", do=_mute
)
walk_out = w.Action(
    "walk_out",
    sql=f"""DELETE FROM chat_members WHERE person_id = {{me}} AND {_THEIRS};
UPDATE chats SET member_count = member_count - 1 WHERE id IN {q.TARGETS}""",
    do=_walk_out,
)

Test = Callable[[w.Client, w.Row, w.Row], object]  # of a member and their chat


def _matching(api: w.Client, chats: list[w.Row], test: Test) -> dict[str, list[str]]:
    found = {
        chat["id"]: [each["id"] for each in look.members(api, chat["id"]) if test(api, each, chat)]
        for chat in chats
    }
    return {chat: person_ids for chat, person_ids in found.items() if person_ids}


def _remove(api: w.Client, chats: list[w.Row], test: Test) -> None:
    for chat, person_ids in _matching(api, chats, test).items():
        remove_members(api, chat, person_ids)
    api.forget("list_chats")


def _enforcing(name: str, *, with_leavers: bool) -> w.Action:
    def do(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
        def has_rules(chat: w.Row) -> bool:
            rules = api.call("get_chat", chat_id=chat["id"])
            return any(rules[rule] for rule in ("min_grade", "permanent_only", "only_site"))

        def must_go(api: w.Client, member: w.Row, chat: w.Row) -> bool:
            if with_leavers and member["left_on"]:
                return True
            return not member["admin"] and look.breaks_chat_rules(api, member, chat["id"])

        _remove(api, [chat for chat in rows if with_leavers or has_rules(chat)], must_go)

    unwanted = f"""[[NOT admin ~ TRUE]] AND EXISTS (SELECT 1 FROM people t, chats c
  WHERE t.id = chat_members.person_id AND c.id = chat_members.chat_id AND {BREAKS_CHAT_RULES})"""
    if with_leavers:
        unwanted += f" OR [[person_id IN {q.LEAVERS} ~ FALSE]]"
    sql = q.leaving(f"{_THEIRS} AND ({unwanted})")
    return w.Action(name, sql=sql, do=do, needs=[w.RULE_IN_DATA, w.CROSS_STEP])


def _demote_guests(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    guests = _matching(
        api, rows, lambda api, each, chat: each["admin"] and each["department_id"] not in look.my_units(api)
    )
    for chat, person_ids in guests.items():
        api.call("set_chat_admins", chat_id=chat, person_ids=person_ids, admin=False)


purge_leavers = w.Action(
    "purge_leavers",
    sql=q.leaving(f"{_THEIRS} AND person_id IN {q.LEAVERS}"),
    do=lambda api, rows, v: _remove(api, rows, lambda api, each, chat: each["left_on"]),
)
enforce_rules = _enforcing("enforce_rules", with_leavers=False)
enforce_and_purge = _enforcing("enforce_and_purge", with_leavers=True)
demote_guests = w.Action(
    "demote_guests",
    sql=f"UPDATE chat_members SET admin = FALSE WHERE {_THEIRS} AND person_id NOT IN {q.MY_PEOPLE}",
    do=_demote_guests,
)


def _unpin(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    pinned = [each for chat in rows for each in api.call("get_chat", chat_id=chat["id"])["pinned_messages"]]
    for message in pinned:
        if message["sent_at"] < v.posted:
            api.call("pin_message", message_id=message["id"], pinned=False)


unpin = w.Action(
    "unpin",
    values={"posted": d.days_ago(23, 25, 30)},
    sql=f"UPDATE messages SET pinned = FALSE WHERE {_THEIRS} AND [[sent_at < {{posted}} ~ TRUE]]",
    do=_unpin,
)


def _announce(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    def has_it(chat: w.Row) -> bool:
        return any(each["body"] == v.text for each in api.items("list_messages", chat_id=chat["id"]))

    for chat in [chat for chat in rows if not has_it(chat)]:
        api.call("send_message", chat_id=chat["id"], body=v.text)


announce = w.Action(
    "announce",
    values={
        "text": w.pick(
            f"SELECT body FROM messages WHERE chat_id IN {q.MY_CHATS} AND sender_id = {{me}} AND NOT pinned"
            " GROUP BY body HAVING count(DISTINCT chat_id) > 2 AND min(sent_at) > datetime({now}, '-4 days')"
        )
    },
    sql="""INSERT INTO messages (id, chat_id, sender_id, body, sent_at)
SELECT 'ms_new' || t.id, t.id, {me}, {text}, {now} FROM targets t
WHERE NOT EXISTS (SELECT 1 FROM messages WHERE chat_id = t.id AND [[body = {text} ~ FALSE]])""",
    do=_announce,
    needs=[w.HALF_DONE],
)
