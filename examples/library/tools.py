from typing import Annotated

from golddiff.world import OPEN, Context, Day, Json, Page, ToolError, read_tool, write_tool

BookId = Annotated[str, "A book's id, which starts with bk_."]


@read_tool
def list_loans(ctx: Context, page: Page = 1) -> Json:
    """List the books that the user has on loan, soonest due first."""
    sql = """SELECT b.*, l.due_on, l.renewals FROM loans l JOIN books b ON b.id = l.book_id
        WHERE l.member_id = :me ORDER BY l.due_on, b.id"""
    return ctx.page(sql, page)


@read_tool
def browse(ctx: Context, subject: Annotated[str, "A subject, such as history."], page: Page = 1) -> Json:
    """List the books on a subject, and whether the user has each on loan or on hold."""
    sql = """SELECT b.*, CASE WHEN b.id IN (SELECT book_id FROM loans WHERE member_id = :me) THEN 'loan'
            WHEN b.id IN (SELECT book_id FROM holds WHERE member_id = :me) THEN 'hold' END AS mine
        FROM books b WHERE b.subject = lower(:subject) ORDER BY b.title, b.id"""
    return ctx.page(sql, page, subject=subject)


@read_tool
def count_holds(ctx: Context, book_id: BookId) -> Json:
    """Count the members who have a hold on a book."""
    ctx.get("books", book_id)
    return {"holds": ctx.value("SELECT count(*) FROM holds WHERE book_id = :id", id=book_id)}


@write_tool
def renew_loan(
    ctx: Context, book_id: BookId, due_on: Annotated[Day, "The new due date, as YYYY-MM-DD."]
) -> Json:
    """Move a loan's due date to a later day. Each call counts as a renewal."""
    loan = ctx.find("loans", member_id=ctx.actor, book_id=book_id)
    if loan is None:
        raise ToolError("The user does not have that book on loan.")
    if due_on <= loan["due_on"]:
        raise ToolError(f"The new date must be after {loan['due_on']}.")
    ctx.update("loans", {"due_on": due_on, "renewals": loan["renewals"] + 1}, id=loan["id"])
    return {"due_on": due_on}


@write_tool
def place_hold(
    ctx: Context, book_id: BookId, note: Annotated[str, OPEN, "A note for the desk."] = ""
) -> Json:
    """Put a book on hold for the user."""
    ctx.get("books", book_id)
    if any(ctx.find(table, member_id=ctx.actor, book_id=book_id) for table in ("loans", "holds")):
        raise ToolError("The user already has that book on loan or on hold.")
    return ctx.insert("holds", member_id=ctx.actor, book_id=book_id, note=note)
