"""Each check of the proof is tripped by a fault planted in a task, or a world, that otherwise passes."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from golddiff.engine.candidate import Program, Rejected, Stage
from golddiff.engine.conversation import one_turn
from golddiff.engine.instance import Instance
from golddiff.engine.world import find_world
from golddiff.generators.compose import compose
from golddiff.generators.populate import populate
from golddiff.generators.wording import world_wording
from golddiff.schemas.ebench import (
    AGGREGATION,
    BOUNDARY,
    CASCADE,
    COMPUTED_VALUE,
    FULL_RETRIEVAL,
    THREE_TABLES,
)
from golddiff.schemas.stateful import Start
from golddiff.validators import state
from golddiff.validators.task_proof import CHECKS, prove_task
from golddiff.validators.trial import Edit, Trial
from tests.conftest import LIBRARY
from tests.support import library_copy


@pytest.fixture(scope="module")
def record():
    return populate(find_world(str(LIBRARY)), "proof")


@pytest.fixture(scope="module")
def prove(record):
    def prove(candidate, folder=LIBRARY, **start):
        world, task = find_world(str(folder)), replace(one_turn(candidate), start=Start(**start))
        return prove_task(Trial(world, record, Instance(record, world.settings.rules), task))

    return prove


@pytest.fixture(scope="module")
def sound(record, prove):
    def first_proven(family, shape):
        world = find_world(str(LIBRARY))
        family = getattr(world.module("tasks"), family)
        (shape,) = (each for each in family.shapes if each.name == shape)
        instance, rng = Instance(record, world.settings.rules), random.Random(0)
        for _ in range(300):
            with suppress(Rejected), instance.copy() as copy:
                actor = rng.choice(copy.rows("SELECT * FROM members ORDER BY id"))
                candidate = compose(world, world_wording(world, "en"), copy, family, shape, actor, rng)
                prove(candidate)
                return candidate
        pytest.fail(f"no {shape.name} was proven")

    return first_proven


@pytest.fixture(scope="module")
def renewal(sound):
    return sound("going_away", "due_by+my_loans+renew")


@pytest.fixture(scope="module")
def holding(sound):
    return sound("reading_list", "hold+on_subject+short")


@pytest.fixture
def trips(prove, tmp_path):
    def trips(check, detail, candidate, *edits):
        with pytest.raises(Rejected) as raised:
            prove(candidate, library_copy(tmp_path, *edits) if edits else LIBRARY)
        assert raised.value.reason == check, raised.value.detail
        assert detail in raised.value.detail

    return trips


def with_stage(candidate, **changes):
    return replace(candidate, gold=Program([replace(candidate.gold.stages[0], **changes)]), misreadings={})


def with_statement(candidate, sql):
    return with_stage(candidate, statements=f"{candidate.gold.stages[0].statements}\n{sql};")


def test_a_sound_task_has_evidence_for_every_check(prove, holding):
    evidence = prove(holding).evidence
    assert tuple(evidence) == CHECKS
    assert evidence["sensitive"] == {
        "fails": ["without short", "with `<=` for `<` in short"],
        "first_pages_alone_pass": False,
    }
    assert evidence["strict"]["edits_failed"] > 0
    assert "other open values" in evidence["fair"]["passed"]


def test_a_setup_is_seen_by_both_engines_and_is_in_no_diff(prove, renewal):
    (plain,) = prove(renewal).gold
    proof = prove(renewal, setup="UPDATE loans SET renewals = renewals + 7", call_budget=299)
    assert [c.before["renewals"] - 7 for c in proof.gold[0]] == [c.before["renewals"] for c in plain]
    assert proof.evidence["solvable"]["budget"] == 299
    assert prove(renewal).gold == [plain]


def test_gold_does_not_inherit_the_bug_of_a_tool(prove, trips, renewal):
    gold = prove(renewal).gold[0]
    assert {change.after["renewals"] - change.before["renewals"] for change in gold} == {1}
    bug = ("tools.py", 'loan["renewals"] + 1', 'loan["renewals"] + 2')
    trips(
        "solvable",
        f"0 matched, 0 missing, 0 extra, {len(gold)} wrong",
        renewal,
        bug,
    )


def test_solvable_when_the_reference_is_refused(trips, renewal):
    trips("solvable", "was refused: renew_loan", renewal, ("tools.py", "if loan is None", "if loan"))


def test_solvable_only_over_the_call_budget(trips, renewal):
    trips("solvable", "budget", renewal, ("world.toml", "[rules]", "[rules]\ncall_budget = 2"))


def test_solvable_when_the_engines_read_the_sql_differently(trips, renewal):
    sql = "UPDATE loans SET renewals = CAST(7.9 AS INTEGER) WHERE book_id IN (SELECT id FROM targets)"
    trips("solvable", "DuckDB and SQLite", with_statement(renewal, sql))


def test_grounded_when_the_solver_knows_ids_that_it_never_read(prove, trips, renewal):
    writes = prove(renewal).reference[0].writes

    def clairvoyant(api):
        for call in writes:
            api.call(call.name, **call.arguments)

    trips("grounded", "nothing told the solver 'bk_", replace(renewal, solve=clairvoyant))


def test_grounded_when_the_request_leaves_out_a_name(trips, holding):
    subject = holding.stated[0]
    trips("grounded", repr(subject), replace(holding, request=holding.request.replace(subject, "usual")))


@pytest.mark.parametrize(
    ("hint", "value", "words"),
    [
        ("str", "481", "Shelf 94812."),
        ("str", "481", "It costs 3.481."),
        ("str", "12", "By 2031-12-05."),
        ("str", "300", ""),  # the call budget, in the system prompt
        ("str", "ann", "Ask Joanna."),
        ("int", 481, "Shelf 94812."),
    ],
)
def test_grounded_takes_nothing_from_inside_other_text(prove, trips, renewal, tmp_path, hint, value, words):
    def solve(api):
        api.call("see_desk", desk_id=value)
        renewal.solve(api)

    tool = f"""
@read_tool
def see_desk(ctx: Context, desk_id: Annotated[{hint}, "Which."]) -> Json:
    return {{"open": True}}"""
    task = replace(renewal, solve=solve, request=f"{renewal.request} {words}")
    trips("grounded", f"nothing told the solver {value!r}", task, ("tools.py", "", tool))
    told = replace(task, request=f"{task.request} Try desk {value}.", stated=[*task.stated, str(value)])
    assert prove(told, library_copy(tmp_path / "told", ("tools.py", "", tool))).evidence["grounded"]


@pytest.mark.parametrize(
    ("value", "is_grounded"),
    [("Annex 2024", True), ("Annex2024", False), ("Annex West 2024", False), ("77 2024", False)],
)
def test_a_computed_name_is_a_shown_one_with_a_number(prove, trips, renewal, tmp_path, value, is_grounded):
    def solve(api):
        api.call("see_desk", name="2031-12-05")
        api.call("see_desk", name=value)
        renewal.solve(api)

    tool = """
@read_tool
def see_desk(ctx: Context, name: Annotated[str, "Which."]) -> Json:
    return {"name": "Annex", "floor": "77"}"""
    task = replace(renewal, solve=solve, features=(COMPUTED_VALUE,))
    if is_grounded:
        assert prove(task, library_copy(tmp_path, ("tools.py", "", tool))).evidence["grounded"]
    else:
        trips("grounded", f"nothing told the solver {value!r}", task, ("tools.py", "", tool))


@pytest.mark.parametrize(
    ("hint", "value"),
    [
        ('Literal["desk"]', "desk"),
        ('list[Literal["desk", "post"]]', ["post"]),
        ('Literal["desk"] | None', "desk"),
    ],
)
def test_a_value_that_the_tool_lists_is_grounded(prove, renewal, tmp_path, hint, value):
    def solve(api):
        api.call("count_desks", way=value)
        renewal.solve(api)

    tool = f"""
from typing import Literal
@read_tool
def count_desks(ctx: Context, way: Annotated[{hint}, "How."]) -> Json:
    return {{"desks": 1}}"""
    proof = prove(replace(renewal, solve=solve), library_copy(tmp_path, ("tools.py", "", tool)))
    assert proof.reference[0].trace[0].arguments == {"way": value}


@pytest.mark.parametrize("found", [0, 2])
def test_unique_when_a_name_is_not_one_row(trips, renewal, found):
    lookups = {"Sam": f"SELECT id FROM members LIMIT {found}"}
    trips("unique", f"'Sam' picks out {found} rows", with_stage(renewal, lookups=lookups))


def test_unique_when_there_is_a_tie(trips, renewal):
    doubts = {"a tie": "SELECT pages FROM books GROUP BY pages HAVING count(*) > 1"}
    trips("unique", "a tie", with_stage(renewal, doubts=doubts))


def test_unique_when_a_stage_undoes_another(trips, holding):
    undo = Stage("SELECT * FROM holds WHERE id = 'hd_new1'", "DELETE FROM holds WHERE id = 'hd_new1';")
    trips("unique", "undoes", replace(holding, gold=Program([*holding.gold.stages, undo]), misreadings={}))


def test_not_idle_when_nothing_is_selected(trips, renewal):
    trips("not idle", "empty", with_stage(renewal, selection="SELECT * FROM books WHERE pages < 0"))


def test_not_idle_when_nothing_changes(trips, renewal):
    trips(
        "not idle",
        "doing nothing passes",
        with_stage(renewal, statements="UPDATE loans SET due_on = due_on;"),
    )


def test_not_idle_when_the_grader_passes_an_empty_attempt(trips, renewal, monkeypatch):
    grade = state.StateGrader.__call__

    def lenient(self, played, judge=None):
        return grade(self, played if played[0].calls else [replace(played[0], changes=self.gold[0])])

    monkeypatch.setattr(state.StateGrader, "__call__", lenient)
    trips("not idle", "doing nothing passes", renewal)


def test_not_idle_when_a_read_tool_does_the_work(trips, renewal):
    trips(
        "not idle", "only reading", renewal, ("tools.py", "@write_tool\ndef renew", "@read_tool\ndef renew")
    )


def test_sensitive_when_a_clause_removes_no_row(trips, renewal):
    same = with_stage(
        renewal, selection=f"SELECT * FROM ({renewal.gold.stages[0].selection}) WHERE pages > 0"
    )
    trips("sensitive", "same targets without x", replace(renewal, misreadings={"without x": same.gold}))


def test_sensitive_when_other_targets_give_the_same_diff(trips, renewal):
    selection = f"SELECT id FROM ({renewal.gold.stages[0].selection}) UNION SELECT 'bk_never'"
    same = with_stage(renewal, selection=selection)
    trips("sensitive", "same diff without x", replace(renewal, misreadings={"without x": same.gold}))


def test_sensitive_when_one_page_holds_everything(trips, holding):
    assert FULL_RETRIEVAL in holding.capabilities
    trips("sensitive", "first pages", holding, ("tools.py", "page, subject=", "page, 500, subject="))


def test_not_guessable_when_the_tool_refuses_every_wrong_row(prove, trips, renewal):
    last = max(change.before["due_on"] for change in prove(renewal).gold[0])
    guard = ("tools.py", "if loan is None", f"if loan is None or loan['due_on'] > {last!r}")
    trips("not guessable", "every candidate", renewal, guard)


@pytest.mark.parametrize("crash", [KeyError, IndexError, ValueError, StopIteration])
def test_a_lazy_solver_that_crashes_is_an_error(prove, renewal, crash):
    def crashing(api):
        raise crash

    with pytest.raises(crash):
        prove(replace(renewal, try_everything=crashing))


def test_a_first_page_solver_that_crashes_with_no_page_missed_is_an_error(prove, renewal):
    once = iter([renewal.solve])
    with pytest.raises(StopIteration):
        prove(replace(renewal, solve=lambda api: next(once)(api)))


def test_not_guessable_when_the_lazy_solver_gets_there_past_a_refusal(trips, renewal):
    def stubborn(api):
        api.call("renew_loan", book_id=api.call("place_hold", book_id="none")["book_id"], due_on="2030-01-01")
        api.items("browse")
        renewal.solve(api)

    trips("not guessable", "every candidate passes", replace(renewal, try_everything=stubborn))


def test_not_guessable_is_not_shown_by_a_solver_that_stops_short(trips, renewal):
    stopping = replace(renewal, try_everything=lambda api: api.call("count_holds", book_id="none")["holds"])
    trips("not guessable", "stopped short", stopping)


@pytest.mark.parametrize(
    ("edit", "forgives"),
    [
        ("dropping a call", lambda gold, made: made and all(change in gold for change in made)),
        ("repeating a call", lambda gold, made: len(made) == len(gold)),
        ("an extra call", lambda gold, made: len(made) > len(gold)),
    ],
)
def test_strict_when_the_grader_forgives_an_edit(trips, renewal, holding, monkeypatch, edit, forgives):
    grade = state.StateGrader.__call__

    def lenient(self, played, judge=None):
        (gold,), (turn,) = self.gold, played
        writes_alone = all(call.name in ("renew_loan", "place_hold") for call in turn.calls)
        forgiven = writes_alone and forgives(gold, turn.changes)
        return grade(self, [replace(turn, changes=gold)] if forgiven else played)

    monkeypatch.setattr(state.StateGrader, "__call__", lenient)
    if edit == "repeating a call":
        trips("strict", edit, renewal, ("tools.py", "due_on <= loan", "due_on < loan"))
    else:
        trips("strict", edit, holding if edit == "an extra call" else renewal)


@pytest.mark.parametrize("edit", ["extra reads", "refused calls"])
def test_fair_when_the_grader_punishes_a_harmless_call(trips, renewal, monkeypatch, edit):
    grade = state.StateGrader.__call__

    def harsh(self, played, judge=None):
        names = [call.name for call in played[0].calls]
        late_read = "list_loans" in names[1:] and names[0] == "renew_loan"
        punished = late_read if edit == "extra reads" else "no_such_tool" in names
        return grade(self, [replace(played[0], changes=[])] if punished else played)

    monkeypatch.setattr(state.StateGrader, "__call__", harsh)
    trips("fair", edit, renewal)


def test_an_edit_from_a_savepoint_ends_as_one_played_from_the_start(prove, renewal, holding):
    for trial in map(prove, (renewal, holding)):
        writes = trial.reference[0].writes
        refused = replace(writes[0], arguments={})
        edits = [Edit(place, call) for call in (refused, *writes, None) for place in range(len(writes) + 1)]
        states = set()
        for (place, call), played in zip(edits, trial.replay_edits(0, edits), strict=True):
            whole = trial.replay(0, [*writes[:place], *filter(None, [call]), *writes[place + 1 :]])
            assert (played.passed, played.state) == (whole.passed, whole.state)
            states.add(tuple(played.state))
        assert len(states) > len(writes)


def test_strict_when_the_grader_ignores_a_column_that_matters(trips, holding):
    blind = ("world.toml", '["note"]', '["note", "book_id"]')
    trips("strict", "altering book_id of place_hold", holding, blind)


def test_fair_when_free_text_is_graded(trips, holding):
    trips("fair", "other open values", holding, ("world.toml", 'holds = ["note"]', ""))


def test_fair_when_the_order_of_independent_writes_matters(trips, holding):
    check = "    if any(ctx.find(table"
    only_in_order = f"""
    later = "SELECT 1 FROM holds h JOIN books b ON b.id = h.book_id WHERE h.note = 'x' AND b.title > :t"
    if ctx.rows(later, t=ctx.get("books", book_id)["title"]):
        raise ToolError("Out of order.")
    note = "x"
{check}"""
    trips("fair", "independent writes reversed", holding, ("tools.py", check, only_in_order))


def test_forgiving_when_taking_a_write_back_leaves_a_trace(prove, trips, holding, tmp_path):
    tool = """
@write_tool
def drop_hold(ctx: Context, hold_id: Annotated[str, "Which."]) -> Json:
    ctx.delete("holds", id=hold_id)
    return {}"""
    task = replace(holding, undo={"place_hold": "drop_hold"})
    proof = prove(task, library_copy(tmp_path / "clean", ("tools.py", "", tool)))
    assert proof.evidence["forgiving"]["mistakes_put_right"] > 0
    marking = tool.replace("return", 'ctx.update("members", {"name": "Fickle"}, id=ctx.actor)\n    return')
    trips("forgiving", "place_hold, taken back in turn 1", task, ("tools.py", "", marking))


def test_a_capability_that_the_task_does_not_show_is_dropped(prove, holding):
    claimed = replace(holding, capabilities=[AGGREGATION, BOUNDARY, CASCADE])
    assert prove(claimed).evidence["tagged"] == {"shown": [BOUNDARY], "dropped": [AGGREGATION, CASCADE]}
    selection = f"SELECT * FROM ({holding.gold.stages[0].selection}) WHERE (SELECT count(*) FROM books) > 0"
    assert prove(with_stage(claimed, selection=selection)).evidence["tagged"]["shown"] == [AGGREGATION]


def test_intact_when_the_gold_breaks_an_invariant(trips, holding):
    sql = "INSERT INTO holds SELECT 'hd_own', member_id, book_id, '' FROM loans ORDER BY id LIMIT 1"
    trips("intact", "nobody holds a book that they have on loan", with_statement(holding, sql))


def test_intact_when_the_gold_orphans_a_row(trips, renewal):
    trips(
        "intact",
        "FOREIGN KEY",
        with_statement(renewal, "DELETE FROM books WHERE id IN (SELECT id FROM targets)"),
    )


@pytest.mark.parametrize("leak", ["id", "title", "count"])
def test_no_leak(prove, record, trips, renewal, leak):
    gold = prove(renewal).gold[0]
    book = gold[0].row["book_id"]
    (title,) = record.connection.execute("SELECT title FROM books WHERE id = ?", [book]).fetchone()
    text = {"id": book, "title": title, "count": str(len(gold))}[leak]
    trips("no leak", text, replace(renewal, request=f"{renewal.request} Hint: {text}."))


def test_a_diff_outside_the_size_that_the_world_allows(trips, renewal):
    trips("diff size", "outside 200 to 250", renewal, ("world.toml", "[2, 40]", "[200, 250]"))


def test_a_cascade_that_changes_one_table(trips, renewal):
    trips("diff size", "three tables", replace(renewal, features=[THREE_TABLES]))
