"""Selections of people."""

from collections import Counter

from golddiff import world as w

from . import draws as d
from . import lookups as look
from . import queries as q

_CURRENT = "SELECT p.* FROM people p JOIN departments u ON u.id = p.department_id WHERE p.left_on IS NULL"

my_department = w.Source(
    "my_department",
    sql=f"{_CURRENT} AND p.id <> {{me}} AND u.id IN {q.MY_UNITS}",
    read=lambda api, v: look.others(api, look.still_here(look.staff(api))),
    needs=[w.FULL_RETRIEVAL],
)
other_department = w.Source(
    "other_department",
    values={"department": d.other_department},
    sql=f"{_CURRENT} AND {{department}} IN (u.id, u.parent_id)",
    read=lambda api, v: look.still_here(
        api.items("list_people", department_id=look.named(api.items("list_departments"), v.department)["id"])
    ),
    needs=[w.FULL_RETRIEVAL],
)
team = w.Source(
    "team",
    values={"team": d.team},
    sql=f"{_CURRENT} AND u.id = {{team}}",
    read=lambda api, v: look.still_here(
        api.items("list_people", department_id=look.named(look.teams(api), v.team)["id"])
    ),
)
leavers = w.Source(
    "leavers",
    sql=f"SELECT * FROM people WHERE left_on IS NOT NULL AND department_id IN {q.MY_UNITS}",
    read=lambda api, v: [person for person in look.staff(api) if person["left_on"]],
    needs=[w.FULL_RETRIEVAL],
)
chat_people = w.Source(
    "chat_people",
    values={"chat": d.large_chat},
    sql="""SELECT p.*, m.admin, m.joined_at FROM chat_members m JOIN people p ON p.id = m.person_id
WHERE m.chat_id = {chat} AND p.id <> {me}""",
    read=lambda api, v: look.others(api, look.members(api, look.chat_id(api, v.chat))),
    needs=[w.FULL_RETRIEVAL],
)


def _signed_up(api: w.Client, v: w.Values) -> list[w.Row]:
    chat = look.chat_id(api, v.chat)
    latest: dict[str, w.Row] = {}
    for message in api.items("list_messages", chat_id=chat):
        if not message["pinned"] and ("+1" in message["body"] or "-1" in message["body"]):
            latest.setdefault(message["mention_id"] or message["sender_id"], message)
    return [
        person | {"signed_at": latest[person["id"]]["sent_at"]}
        for person in look.members(api, chat)
        if person["id"] in latest and "+1" in latest[person["id"]]["body"]
    ]


signed_up = w.Source(
    "signed_up",
    values={"chat": d.sign_up_chat},
    sql="""SELECT p.*, said.sent_at AS signed_at FROM (
  SELECT *, row_number() OVER (PARTITION BY person_id ORDER BY sent_at [[DESC ~ ASC]]) AS age FROM (
    SELECT [[coalesce(mention_id, sender_id) ~ sender_id]] AS person_id, body, sent_at FROM messages
    WHERE chat_id = {chat} AND NOT pinned AND instr(body, '+1') + instr(body, '-1') > 0) answers
) said JOIN people p ON p.id = said.person_id WHERE said.age = 1 AND instr(said.body, '+1') > 0""",
    read=_signed_up,
    needs=[w.RULE_IN_DATA, w.FULL_RETRIEVAL],
)

at_site = w.Clause(
    "at_site",
    values={"site": d.site},
    sql="t.site_id = {site}",
    keeps=lambda api, t, v: t["site"] == v.site,
    topic="site",
)
at_other_site = w.Clause(
    "at_other_site",
    sql="t.site_id <> (SELECT site_id FROM people WHERE id = {me})",
    keeps=lambda api, t, v: t["site"] != look.me(api)["site"],
    topic="site",
)
senior = w.Clause(
    "senior",
    values={"grade": d.number(2, 3, 3, 4)},
    sql="t.grade [[>= ~ >]] {grade}",
    keeps=lambda api, t, v: t["grade"] >= v.grade,
    needs=[w.BOUNDARY],
    topic="grade",
)
junior = w.Clause(
    "junior",
    values={"grade": d.number(4, 5)},
    sql="t.grade [[< ~ <=]] {grade}",
    keeps=lambda api, t, v: t["grade"] < v.grade,
    needs=[w.BOUNDARY],
    topic="grade",
)
permanent = w.Clause(
    "permanent",
    sql="t.contract = 'permanent'",
    keeps=lambda api, t, v: t["contract"] == "permanent",
    topic="contract",
)
temporary = w.Clause(
    "temporary",
    sql="t.contract <> 'permanent'",
    keeps=lambda api, t, v: t["contract"] != "permanent",
    topic="contract",
)
newcomer = w.Clause(
    "newcomer",
    values={"hired": w.boundary_day("t.hired_on")},
    sql="t.hired_on [[>= ~ >]] {hired}",
    keeps=lambda api, t, v: look.fact(api, t, "hired_on") >= v.hired,
    costly=True,
    needs=[w.BOUNDARY],
    topic="tenure",
)
veteran = w.Clause(
    "veteran",
    values={"year": lambda draw: draw.now.year - draw.choice([0, 1, 2])},
    sql="CAST(substr(CAST(t.hired_on AS TEXT), 1, 4) AS INTEGER) [[< ~ <=]] {year}",
    keeps=lambda api, t, v: int(look.fact(api, t, "hired_on")[:4]) < v.year,
    costly=True,
    needs=[w.BOUNDARY],
    topic="tenure",
)
first_aider = w.Clause(
    "first_aider",
    sql="t.first_aider",
    keeps=lambda api, t, v: look.fact(api, t, "first_aider"),
    costly=True,
    topic="first aid",
)
not_first_aider = w.Clause(
    "not_first_aider",
    sql="NOT t.first_aider",
    keeps=lambda api, t, v: not look.fact(api, t, "first_aider"),
    costly=True,
    topic="first aid",
)
not_a_lead = w.Clause(
    "not_a_lead",
    sql="t.id NOT IN (SELECT head_id FROM departments)",
    keeps=lambda api, t, v: t["id"] not in {each["head_id"] for each in look.teams(api)},
    needs=[w.CROSS_STEP],
)
insider = w.Clause(
    "insider",
    sql=f"t.department_id IN {q.MY_UNITS}",
    keeps=lambda api, t, v: t["department_id"] in look.my_units(api),
    needs=[w.CROSS_STEP],
)
not_admin = w.Clause("not_admin", sql="NOT t.admin", keeps=lambda api, t, v: not t["admin"])
early_member = w.Clause(
    "early_member",
    values={"joined": w.boundary_day("t.joined_at")},
    sql=f"{q.day_of('t.joined_at')} [[< ~ <=]] {{joined}}",
    keeps=lambda api, t, v: t["joined_at"][:10] < v.joined,
    needs=[w.BOUNDARY],
)
not_in_chat = w.Clause(
    "not_in_chat",
    values={"other": d.plain_chat},
    sql="t.id NOT IN (SELECT person_id FROM chat_members WHERE chat_id = {other})",
    keeps=lambda api, t, v: t["id"] not in look.ids(look.members(api, look.chat_id(api, v.other))),
    needs=[w.CROSS_STEP],
    topic="other chat",
)
in_chat = w.Clause(
    "in_chat",
    values={"other": d.large_chat},
    sql="t.id IN (SELECT person_id FROM chat_members WHERE chat_id = {other})",
    keeps=lambda api, t, v: t["id"] in look.ids(look.members(api, look.chat_id(api, v.other))),
    needs=[w.CROSS_STEP],
    topic="other chat",
)
left_earlier = w.Clause(
    "left_earlier",
    values={"left": w.boundary_day("t.left_on")},
    sql="t.left_on [[<= ~ <]] {left}",
    keeps=lambda api, t, v: t["left_on"] <= v.left,
    needs=[w.BOUNDARY],
)


def _posts(api: w.Client, person: w.Row, v: w.Values) -> list[str]:
    said = api.items("list_messages", chat_id=look.chat_id(api, v.chat))
    return [message["sent_at"] for message in said if message["sender_id"] == person["id"]]


_POSTS = "FROM messages WHERE chat_id = {chat} AND sender_id = t.id"
silent = w.Clause(
    "silent",
    values={"since": d.days_ago(14, 21, 30, 39)},
    sql=f"NOT EXISTS (SELECT 1 {_POSTS} AND sent_at >= {{since}})",
    keeps=lambda api, t, v: all(moment < v.since for moment in _posts(api, t, v)),
    needs=[w.CROSS_STEP],
)
talkative = w.Clause(
    "talkative",
    values={"posts": d.number(2)},
    sql=f"(SELECT count(*) {_POSTS}) [[>= ~ >]] {{posts}}",
    keeps=lambda api, t, v: len(_posts(api, t, v)) >= v.posts,
    needs=[w.AGGREGATION, w.BOUNDARY],
)


def _absences(api: w.Client, period: w.Period) -> Counter[str]:
    return Counter(
        person["id"]
        for meeting in look.meetings(api, "organised", period)
        for person in look.invitees(api, meeting)
        if person["required"] and not person["attended"]
    )


absentee = w.Clause(
    "absentee",
    values={"past": d.recent_days},
    sql="""EXISTS (SELECT 1 FROM invitees i JOIN meetings m ON m.id = i.meeting_id
  WHERE i.person_id = t.id AND [[i.required ~ TRUE]] AND NOT i.attended AND m.organiser_id = {me}
    AND m.day BETWEEN {past.first_day} AND {past.last_day})""",
    keeps=lambda api, t, v: _absences(api, v.past)[t["id"]],
    needs=[w.CROSS_STEP, w.AGGREGATION],
)
in_that_day = w.Clause(
    "in_that_day",
    values={"day": d.working_day},
    sql="NOT " + q.on_leave("t.id", "{day}", "[[l.status = 'approved' ~ TRUE]]"),
    keeps=lambda api, t, v: (
        t["id"]
        not in {
            each["person_id"]
            for each in api.items("list_leave", status="approved", first_day=v.day, last_day=v.day)
        }
    ),
    needs=[w.CROSS_STEP, w.UNGUARDED],
)


def _lapsed(api: w.Client, person: w.Row, v: w.Values) -> bool:
    if person["contract"] == "intern":
        return False
    year = int((look.fact(api, person, "trained_on") or "0")[:4])
    return year < look.policy(api, "training", person["department_id"])


lapsed = w.Clause(
    "lapsed",
    sql=f"""t.contract <> 'intern' AND coalesce(CAST(substr(CAST(t.trained_on AS TEXT), 1, 4) AS INTEGER), 0)
  < {q.policy("training", "t.id")}""",
    keeps=_lapsed,
    costly=True,
    needs=[w.RULE_IN_DATA, w.BOUNDARY],
)

BREAKS_CHAT_RULES = """(t.grade < coalesce(c.min_grade, 0) OR (c.permanent_only AND t.contract <> 'permanent')
    OR t.site_id <> coalesce(c.only_site_id, t.site_id))"""
eligible = w.Clause(
    "eligible",
    values={"destination": d.ruled_chat},
    sql=f"EXISTS (SELECT 1 FROM chats c WHERE c.id = {{destination}} AND NOT {BREAKS_CHAT_RULES})",
    keeps=lambda api, t, v: not look.breaks_chat_rules(api, t, look.chat_id(api, v.destination)),
    needs=[w.RULE_IN_DATA],
)

first_come = w.ranking(
    "first_come",
    sql="t.signed_at",
    measure=lambda api, t, v: t["signed_at"],
    counts=(14, 15, 16, 18, 20),
    lowest=True,
    needs=[w.AGGREGATION],
)
longest_serving = w.ranking(
    "longest_serving",
    sql="t.staff_number",
    measure=lambda api, t, v: t["staff_number"],
    counts=(12, 15, 20, 25, 30),
    lowest=True,
    needs=[w.AGGREGATION],
)
