"""Sites, rooms, departments and people."""

from collections.abc import Iterator
from datetime import date, timedelta

from golddiff.world import Fill, Row, fills

from .common import ago, grouped, numbered, weighted, working_days

TEAM_SIZES = (14, 16, 19, 22)
ROOM_SEATS = (4, 6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 30)


@fills("sites")
def sites(fill: Fill) -> Iterator[Row]:
    for place in range(max(2, fill.scaled(4))):
        address = fill.phrase("address", number=fill.rng.randint(2, 180))
        yield {"name": numbered(fill.words["site"], place), "address": address}


@fills("company_days")
def company_days(fill: Fill) -> Iterator[Row]:
    monday = fill.now.date() - timedelta(days=fill.now.weekday())
    weeks = (-5, fill.rng.choice([1, 2]), fill.rng.choice([3, 4]), 9)
    holidays = {
        monday + timedelta(weeks=week, days=fill.rng.choice([0, 2, 4])): name
        for week, name in zip(weeks, fill.words["holiday"], strict=True)
    }
    for offset in range(-120, 150):
        day = monday + timedelta(days=offset)
        working = day.weekday() < 5 and day not in holidays
        yield {"day": day, "weekday": day.isoweekday(), "working": working, "holiday": holidays.get(day)}


@fills("departments", after=["sites"])
def departments(fill: Fill) -> Iterator[Row]:
    names, offices = list(fill.words["departments"]), fill.rows("sites")
    for place in range(max(4, fill.scaled(14))):
        lap, index = divmod(place, len(names))
        teams = fill.words["departments"][names[index]]
        department = {"id": fill.new_id(), "name": numbered(names, place), "parent_id": None}
        yield department | {"_site": offices[place % len(offices)]["id"]}
        for team, size in enumerate(fill.rng.sample(TEAM_SIZES, len(TEAM_SIZES))):
            name = numbered(teams, lap * len(teams) + team)
            yield {"name": name, "parent_id": department["id"], "_size": size}


@fills("people")
def people(fill: Fill) -> Iterator[Row]:
    units = grouped(fill.rows("departments"), "parent_id")
    everyone: list[Row] = []
    for department in (unit for unit in fill.rows("departments") if not unit["parent_id"]):
        home = department["_site"]
        head: Row = _person(fill, department, home, None, 8) | {"_staff": [], "_leads": []}
        for team in units[department["id"]]:
            lead = _person(fill, team, home, head, fill.rng.choice([6, 7]))
            grades = fill.rng.choices(range(1, 7), [3, 5, 6, 5, 3, 1], k=team["_size"] + 1)
            members = [_person(fill, team, home, lead, grade, ordinary=True) for grade in grades]
            for leaver in members[:2]:
                leaver["left_on"] = fill.moment(ago(fill, 24), ago(fill, 1)).date()
            head["_leads"].append(lead)
            head["_staff"] += [lead, *members]
            lead["_team"] = members
        for one, other in (fill.rng.sample(head["_staff"], 2) for _ in range(2)):
            one["name"] = other["name"]
        everyone += [head, *head["_staff"]]
    for number, person in enumerate(sorted(everyone, key=lambda person: person["hired_on"]), 1001):
        person["staff_number"] = number
    yield from everyone


def _person(fill: Fill, unit: Row, home: str, manager: Row | None, grade: int, ordinary: bool = False) -> Row:
    contract = "permanent"
    if ordinary:
        contract = weighted(fill, {"permanent": 7, "contractor": 2.5, "intern": 8 if grade == 1 else 0})
    tenure = 75 + round(fill.rng.expovariate(1 / (60 if contract == "intern" else 330 * grade)))
    hired_on = ago(fill, min(tenure, fill.rng.randint(4000, 5000))).date()
    trained_on: date | None = None
    if fill.rng.random() < 0.88:
        trained_on = max(hired_on, ago(fill, fill.rng.randint(20, 1700)).date())
    elsewhere = ordinary and fill.rng.random() < 0.35
    return {
        "id": fill.new_id(),
        "name": fill.person(),
        "job": fill.words["job"][0 if contract == "intern" else grade],
        "grade": grade,
        "contract": contract,
        "department_id": unit["id"],
        "manager_id": manager and manager["id"],
        "site_id": fill.rng.choice(fill.rows("sites"))["id"] if elsewhere else home,
        "hired_on": hired_on,
        "left_on": None,
        "trained_on": trained_on,
        "first_aider": fill.rng.random() < 0.3,
        # Organisers never need it, so that the rule for rooms turns on invitees alone.
        "step_free": ordinary and fill.rng.random() < 0.05,
        "_heads": not ordinary,
        "_activity": 0.3 + fill.rng.expovariate(1),
    }


@fills("departments.head_id")
def department_heads(fill: Fill) -> Iterator[Row]:
    for person in fill.rows("people"):
        if person["_heads"]:
            yield {"id": person["department_id"], "head_id": person["id"]}


@fills("rooms")
def rooms(fill: Fill) -> Iterator[Row]:
    based_at = grouped((unit for unit in fill.rows("departments") if not unit["parent_id"]), "_site")
    for site in fill.rows("sites"):
        names = fill.rng.sample(fill.words["room"], len(ROOM_SEATS))
        reserved = dict(zip(fill.rng.sample(ROOM_SEATS[:-2], 2), based_at[site["id"]], strict=False))
        for name, seats in zip(names, ROOM_SEATS, strict=True):
            large = seats >= 20
            yield {
                "site_id": site["id"],
                "name": name,
                "seats": seats,
                "video": large or fill.rng.random() < 0.6,
                "step_free": large or fill.rng.random() < 0.65,
                "max_minutes": None if large else weighted(fill, {None: 7, 60: 2, 90: 1}),
                "reserved_for_id": reserved[seats]["id"] if seats in reserved else None,
            }


@fills("room_closures", after=["company_days"])
def room_closures(fill: Fill) -> Iterator[Row]:
    days = working_days(fill, -3, 30)
    for room in fill.rows("rooms"):
        if fill.rng.random() < 0.6:
            first = fill.rng.randrange(len(days) - 6)
            last = min(len(days) - 1, first + fill.rng.randint(2, 9))
            period = {"first_day": days[first], "last_day": days[last]}
            yield {"room_id": room["id"], "reason": fill.phrase("closure")} | period
