"""Group chats, their members and what is said in them."""

from collections.abc import Iterator
from datetime import datetime, time
from itertools import cycle, product

from golddiff.world import Fill, Row, fills

from .common import ago, current, grouped, heads, in_office_hours

# A head's own chats: how many of each sort, and how many members they have.
SORTS = {"large": (3, 42, 60), "ruled": (5, 22, 40), "sign_up": (2, 40, 56), "small": (11, 5, 19)}


@fills("chats")
def chats(fill: Fill) -> Iterator[Row]:
    pairs = list(product(fill.words["codename"], fill.words["chat_form"]))
    fill.rng.shuffle(pairs)
    names = cycle(form.format(codename=codename) for codename, form in pairs)
    units = {unit["id"]: unit for unit in fill.rows("departments")}
    bosses = heads(fill)

    def chat(owner: Row, name: str, sort: str, members: list[Row]) -> Row:
        created_at = in_office_hours(fill, ago(fill, 74), ago(fill, 66))
        row = {"name": name, "owner_id": owner["id"], "created_at": created_at, "permanent_only": False}
        details = {"description": fill.phrase(f"{sort}_description"), "archived": False}
        return row | details | {"_sort": sort, "_owner": owner, "_members": members}

    for place, head in enumerate(bosses):
        neighbours = [bosses[(place + step) % len(bosses)] for step in (1, 2, 3)]
        outsiders = [person for other in neighbours for person in other["_staff"]]
        official = [(head, head["_staff"]), *((lead, [head, *lead["_team"]]) for lead in head["_leads"])]
        for owner, members in official:
            name = fill.phrase("official_chat", unit=units[owner["department_id"]]["name"])
            yield chat(owner, name, "official", members) | {
                "department_id": owner["department_id"],
                "_head": head,
            }
        events = iter(fill.rng.sample(fill.words["sign_up_chat"], SORTS["sign_up"][0]))
        for sort, (count, fewest, most) in SORTS.items():
            for _ in range(count):
                size = fill.rng.randint(fewest, most)
                members = fill.sample(head["_staff"], size - size // 4, lambda person: person["_activity"])
                members += fill.rng.sample(outsiders, size // 4)
                if sort == "sign_up":
                    yield chat(head, next(events), sort, members)
                    continue
                members += [other for other in neighbours if fill.rng.random() < 0.45]
                row = chat(head, next(names), sort, members)
                yield row | _membership_rules(fill, head) if sort == "ruled" else row
        yield chat(head, next(names), "small", []) | {"archived": True}


def _membership_rules(fill: Fill, head: Row) -> Row:
    rules = {"min_grade": fill.rng.choice([2, 3, 4]), "permanent_only": True, "only_site_id": head["site_id"]}
    return dict(fill.rng.sample(list(rules.items()), fill.rng.randint(1, 2)))


@fills("chat_members")
def chat_members(fill: Fill) -> Iterator[Row]:
    for chat in fill.rows("chats"):
        for person in [chat["_owner"], *chat["_members"]]:
            in_charge = person is chat["_owner"] or person is chat.get("_head")
            # Most leavers have been cleared out of some chats already.
            if person["left_on"] and fill.rng.random() < 0.3:
                continue
            yield {
                "chat_id": chat["id"],
                "person_id": person["id"],
                "admin": in_charge or ("_staff" not in person and fill.rng.random() < 0.12),
                "muted": fill.rng.random() < 0.2,
                "joined_at": chat["created_at"]
                if in_charge
                else fill.moment(chat["created_at"], ago(fill, 26)),
                "_person": person,
            }


@fills("messages", after=["chat_members"])
def messages(fill: Fill) -> Iterator[Row]:
    members = grouped(fill.rows("chat_members"), "chat_id")
    for chat in fill.rows("chats"):
        if chat["_sort"] == "sign_up":
            said = _sign_ups(fill, chat, current(member["_person"] for member in members[chat["id"]][1:]))
        else:
            said = _talk(fill, chat, members[chat["id"]])
        for message in said:
            yield {"chat_id": chat["id"], "mention_id": None, "pinned": False} | message


def _talk(fill: Fill, chat: Row, members: list[Row]) -> Iterator[Row]:
    quiet = chat["_sort"] == "small" and fill.rng.random() < 0.7
    until = ago(fill, fill.rng.randint(12, 60) if quiet else 0)
    present = [member for member in members if member["joined_at"] < until]
    count = fill.rng.randint(34, 56) if chat["_sort"] == "large" else fill.rng.randint(3, 12)
    for member in fill.rng.choices(present, [member["_person"]["_activity"] for member in present], k=count):
        left_on = member["_person"]["left_on"]
        end = min(until, datetime.combine(left_on, time())) if left_on else until
        pinned = fill.rng.random() < 0.13
        yield {
            "sender_id": member["person_id"],
            "body": fill.phrase("reference" if pinned else "remark"),
            "sent_at": in_office_hours(fill, member["joined_at"], end),
            "pinned": pinned,
        }
    for announcement in fill.words["announcement"]:
        if not (quiet or chat["archived"]) and fill.rng.random() < 0.3:
            sent_at = in_office_hours(fill, ago(fill, 3))
            yield {"sender_id": chat["owner_id"], "body": announcement, "sent_at": sent_at}


def _sign_ups(fill: Fill, chat: Row, people: list[Row]) -> Iterator[Row]:
    rules = {"body": fill.phrase("sign_up_rules"), "sent_at": ago(fill, 21), "pinned": True}
    yield {"sender_id": chat["owner_id"]} | rules
    for person in fill.rng.sample(people, len(people) * 4 // 5):
        sent_at = ago(fill, 20)
        for answer in fill.rng.choices([["in"], ["in", "out"], ["in", "out", "in"], ["out"]], [12, 4, 2, 1])[
            0
        ]:
            sent_at = in_office_hours(fill, sent_at, sent_at + (fill.now - sent_at) * 0.8)
            sender = fill.rng.choice(people) if fill.rng.random() < 0.25 else person
            message = {"sender_id": sender["id"], "sent_at": sent_at}
            if sender is person:
                yield message | {"body": fill.phrase(f"count_me_{answer}")}
            else:
                body = fill.phrase(f"count_them_{answer}", name=person["name"])
                yield message | {"body": body, "mention_id": person["id"]}
    for person in fill.rng.sample(people, 7):
        sent_at = in_office_hours(fill, ago(fill, 20))
        yield {"sender_id": person["id"], "body": fill.phrase("undecided"), "sent_at": sent_at}
