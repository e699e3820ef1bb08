"""Pieces of privileged SQL that several parts share."""

TARGETS = "(SELECT id FROM targets)"
MY_DEPARTMENT = "(SELECT department_id FROM people WHERE id = {me})"
MY_UNITS = f"(SELECT id FROM departments WHERE {MY_DEPARTMENT} IN (id, parent_id))"
MY_PEOPLE = f"(SELECT id FROM people WHERE department_id IN {MY_UNITS})"
MY_CHATS = "(SELECT id FROM chats WHERE owner_id = {me} AND NOT archived)"
LEAVERS = "(SELECT id FROM people WHERE left_on IS NOT NULL)"
STILL_HERE = "(SELECT id FROM targets WHERE left_on IS NULL)"
IN_PERIOD = "BETWEEN {period.first_day} AND {period.last_day}"
IN_WEEK = "BETWEEN {week.first_day} AND {week.last_day}"
RECOUNT = """UPDATE chats SET member_count = (SELECT count(*) FROM chat_members WHERE chat_id = chats.id)
WHERE id IN (SELECT chat_id FROM chat_members WHERE person_id = {me})"""


def day_of(moment: str) -> str:
    return f"substr(CAST({moment} AS TEXT), 1, 10)"


def minute(time: str) -> str:
    return f"(CAST(substr({time}, 1, 2) AS INTEGER) * 60 + CAST(substr({time}, 4, 2) AS INTEGER))"


def clock(minutes: str) -> str:
    return f"printf('%02d:%02d', ({minutes}) / 60, ({minutes}) % 60)"


def length(meeting: str) -> str:
    return f"({minute(f'{meeting}.ends')} - {minute(f'{meeting}.starts')})"


def overlap(one: str, other: str) -> str:
    return f"{one}.day = {other}.day AND {one}.starts < {other}.ends AND {other}.starts < {one}.ends"


def invited(where: str = "TRUE") -> str:
    """How many invitees `i` of the meeting `t` match."""
    return f"(SELECT count(*) FROM invitees i WHERE i.meeting_id = t.id AND {where})"


def on_leave(person: str, day: str, status: str = "l.status = 'approved'") -> str:
    return f"""EXISTS (SELECT 1 FROM leave_requests l
    WHERE l.person_id = {person} AND {status} AND {day} BETWEEN l.first_day AND l.last_day)"""


def working_days_after(day: str, count: str) -> str:
    return f"""(SELECT later.day FROM (
    SELECT day, sum(CAST(working AS INTEGER)) OVER (ORDER BY day) AS place, working FROM company_days) later
  WHERE later.working
    AND later.place = {count} + (SELECT count(*) FROM company_days e WHERE e.working AND e.day <= {day}))"""


def policy(topic: str, person: str, *, near_miss: bool = True) -> str:
    """The figure of the notice that binds this person. The near miss is to read the company's notice alone."""
    levels = "coalesce(n.department_id, u.id) IN (u.id, u.parent_id)"
    if near_miss:
        levels = f"[[{levels} ~ n.department_id IS NULL]]"
    return f"""(SELECT n.figure FROM people who JOIN departments u ON u.id = who.department_id
    JOIN notices n ON n.topic = '{topic}' AND {levels}
    WHERE who.id = {person} AND NOT n.withdrawn AND CAST(n.effective_on AS TEXT) <= {{now}}
    ORDER BY n.department_id IS NULL, n.department_id <> u.id, n.effective_on DESC LIMIT 1)"""


def joining(pairs: str) -> str:
    """Add each (chat_id, person_id) of a query, unless it is there."""
    return f"""INSERT INTO chat_members (chat_id, person_id, joined_at)
SELECT chat_id, person_id, {{now}} FROM (
  {pairs}
  EXCEPT SELECT chat_id, person_id FROM chat_members
  WHERE chat_id IN (SELECT chat_id FROM chat_members WHERE person_id = {{me}})
) n;
{RECOUNT}"""


def leaving(where: str) -> str:
    return f"DELETE FROM chat_members WHERE person_id <> {{me}} AND {where};\n{RECOUNT}"


def moving(slots: str) -> str:
    """Move meetings to the (id, day, starts, ends) of a table."""
    return f"""DELETE FROM bookings WHERE meeting_id IN (SELECT id FROM {slots});
UPDATE invitees SET response = 'pending' WHERE meeting_id IN (SELECT id FROM {slots});
UPDATE meetings SET day = s.day, starts = s.starts, ends = s.ends FROM {slots} s WHERE s.id = meetings.id"""


def new_meetings(rows: str) -> str:
    """Create the user's meetings from the (id, day, starts, ends) of a table."""
    return f"""INSERT INTO meetings (id, title, organiser_id, site_id, day, starts, ends, created_at)
SELECT n.id, {{title}}, p.id, p.site_id, n.day, n.starts, n.ends, {{now}} FROM {rows} n, people p WHERE p.id = {{me}}"""


# The options `p` that earlier turns of `greedy` took. The near miss is to forget them.
TAKEN = "instr([[walk.taken ~ '']], p.token) > 0"


def greedy(options: str, *, queue: str, best: str, fits: str, then: str) -> str:
    """Deal with items one at a time, in the order `queue`, giving each the `best` of its options `o` that `fits`.

    `then` is statements, which find the options that were taken in the table `picks`.
    """
    return f"""CREATE TEMP TABLE choices AS
SELECT *, dense_rank() OVER (ORDER BY {queue}) AS turn, row_number() OVER (ORDER BY {queue}, {best}) AS place,
  '<' || row_number() OVER (ORDER BY {queue}, {best}) || '>' AS token
FROM (
{options}
) every_option;
CREATE TEMP TABLE picks AS
WITH RECURSIVE walk (turn, taken) AS (
  SELECT 0, ''
  UNION ALL
  SELECT walk.turn + 1, walk.taken || coalesce('<' || (
    SELECT min(o.place) FROM choices o WHERE o.turn = walk.turn + 1 AND {fits}
  ) || '>', '')
  FROM walk WHERE walk.turn < (SELECT max(turn) FROM choices)
)
SELECT * FROM choices WHERE instr((SELECT taken FROM walk ORDER BY turn DESC LIMIT 1), token) > 0;
{then};
DROP TABLE picks;
DROP TABLE choices"""
