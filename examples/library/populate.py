from collections.abc import Iterator
from datetime import timedelta

from golddiff.world import Fill, Row, fills


@fills("members")
def members(fill: Fill) -> Iterator[Row]:
    for _ in range(fill.scaled(12)):
        yield {"name": fill.faker.name()}


@fills("books")
def books(fill: Fill) -> Iterator[Row]:
    for _ in range(fill.scaled(400)):
        title = f"The {fill.faker.color_name()} {fill.rng.choice(fill.words['nouns'])}"
        yield {
            "title": title,
            "subject": fill.rng.choice(fill.words["subjects"]),
            "pages": fill.rng.randrange(80, 600, 10),
        }


@fills("loans")
def loans(fill: Fill) -> Iterator[Row]:
    for book in fill.rng.sample(fill.rows("books"), fill.scaled(300)):
        due_on = fill.now.date() + timedelta(days=fill.rng.randrange(1, 22))
        member = fill.rng.choice(fill.rows("members"))
        yield {
            "member_id": member["id"],
            "book_id": book["id"],
            "due_on": due_on,
            "renewals": fill.rng.randrange(3),
        }


@fills("holds", after=["loans"])
def holds(fill: Fill) -> Iterator[Row]:
    for loan in fill.rng.sample(fill.rows("loans"), fill.scaled(90)):
        member = fill.rng.choice(fill.rows("members"))
        if member["id"] != loan["member_id"]:
            yield {"member_id": member["id"], "book_id": loan["book_id"]}
