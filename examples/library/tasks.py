from datetime import timedelta

from golddiff import world as w

my_loans = w.Source(
    "my_loans",
    sql="SELECT b.*, l.due_on FROM loans l JOIN books b ON b.id = l.book_id WHERE l.member_id = {me}",
    read=lambda api, v: api.items("list_loans"),
)
on_subject = w.Source(
    "on_subject",
    values={"subject": w.pick("SELECT DISTINCT subject FROM books")},
    sql="SELECT * FROM books WHERE subject = {subject}",
    read=lambda api, v: api.items("browse", subject=v.subject),
    needs=[w.FULL_RETRIEVAL],
)

due_by = w.Clause(
    "due_by",
    values={"day": w.boundary_day("t.due_on")},
    sql="t.due_on [[<= ~ <]] {day}",
    keeps=lambda api, book, v: book["due_on"] <= v.day,
    needs=[w.BOUNDARY],
)
short = w.Clause(
    "short",
    values={"pages": w.boundary("t.pages", step=50)},
    sql="t.pages [[< ~ <=]] {pages}",
    keeps=lambda api, book, v: book["pages"] < v.pages,
    needs=[w.BOUNDARY],
)
nobody_waiting = w.Clause(
    "nobody_waiting",
    sql="t.id NOT IN (SELECT book_id FROM holds)",
    keeps=lambda api, book, v: api.call("count_holds", book_id=book["id"])["holds"] == 0,
    costly=True,
    needs=[w.CROSS_STEP, w.UNGUARDED],
)


def _renew(api: w.Client, books: list[w.Row], v: w.Values) -> None:
    for book in books:
        api.call("renew_loan", book_id=book["id"], due_on=v.until)


def _hold(api: w.Client, books: list[w.Row], v: w.Values) -> None:
    for book in books:
        if not book["mine"]:
            api.call("place_hold", book_id=book["id"])


renew = w.Action(
    "renew",
    values={"until": lambda draw: draw.day(draw.now.date() + timedelta(days=draw.rng.randrange(25, 45)))},
    sql="UPDATE loans SET due_on = {until}, renewals = renewals + 1 WHERE book_id IN (SELECT id FROM targets)",
    do=_renew,
)
hold = w.Action(
    "hold",
    sql="""
        INSERT INTO holds (id, member_id, book_id)
        SELECT 'hd_new' || row_number() OVER (ORDER BY id), {me}, id FROM targets
        WHERE id NOT IN (SELECT book_id FROM loans WHERE member_id = {me}
            UNION SELECT book_id FROM holds WHERE member_id = {me})""",
    do=_hold,
)

going_away = w.Family("going_away", my_loans, w.one_of(due_by, short), w.up_to(1, nobody_waiting), renew)
reading_list = w.Family("reading_list", on_subject, short, w.up_to(1, nobody_waiting), hold)
