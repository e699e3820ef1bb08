"""A diff is the net change, whichever engine takes it, and two diffs are compared in canonical form."""

import random
from collections import Counter
from contextlib import suppress

import apsw
import pytest

from golddiff.engine.diff import Differ
from golddiff.engine.instance import Instance
from golddiff.engine.record import Record
from golddiff.engine.schema import read_schema
from golddiff.schemas.cases import Change
from golddiff.schemas.worlds import Rules

SCHEMA = """
CREATE TABLE lists (
    id TEXT NOT NULL PRIMARY KEY, name TEXT, note TEXT, parent_id TEXT REFERENCES lists (id)
);
CREATE TABLE entries (
    list_id TEXT NOT NULL REFERENCES lists (id), item INTEGER NOT NULL,
    done BOOLEAN, weight REAL, due DATE, seen TIMESTAMP,
    PRIMARY KEY (list_id, item)
);"""
RULES = Rules(id_prefixes={"lists": "ls"}, open_columns={"lists": ["note"]})
IDS = [f"'ls_{number}'" for number in range(5)]
VALUES = {
    "lists": {
        "id": IDS,
        "name": ["NULL", "''", "'Gym'", "'gym'", "'夜車'", "'12'"],
        "note": ["NULL", "'it''s'"],
        "parent_id": ["NULL", "NULL", *IDS],
    },
    "entries": {
        "list_id": IDS,
        "item": ["0", "1", "2", "9007199254740992"],
        "done": ["NULL", "TRUE", "FALSE"],
        "weight": ["NULL", "0.1", "2"],
        "due": ["NULL", "'2026-02-28'"],
        "seen": ["NULL", "'2026-03-01 00:00:00'", "'2026-03-01 23:59:59'"],
    },
}


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "schema.sql"
    path.write_text(SCHEMA)
    record = Record(read_schema(path))
    record.connection.execute("""
        INSERT INTO lists VALUES ('ls_0', 'Gym', NULL, NULL), ('ls_1', NULL, 'x', 'ls_0'), ('ls_2', '', '', NULL);
        INSERT INTO entries VALUES ('ls_0', 0, TRUE, 0.1, '2026-02-28', NULL), ('ls_0', 1, FALSE, 2, NULL, NULL),
            ('ls_1', 0, NULL, NULL, NULL, '2026-03-01 00:00:00')""")
    return record


@pytest.fixture(scope="module")
def differ(record):
    return Differ(record.schema, RULES)


def random_statement(rng):
    table, columns = rng.choice(list(VALUES.items()))
    (one, value), (other, wanted) = (
        (name, rng.choice(columns[name])) for name in rng.choices([*columns], k=2)
    )
    where = f"WHERE {other} IS NOT DISTINCT FROM {wanted}"
    return rng.choice(
        [
            f"INSERT INTO {table} VALUES ({', '.join(map(rng.choice, columns.values()))})",
            f"UPDATE {table} SET {one} = {value} {where}",
            f"DELETE FROM {table} {where}",
        ]
    )


def every_row(copy):
    return {
        (name, *(row[column] for column in table.key)): row
        for name, table in copy.instance.schema.tables.items()
        for row in copy.rows(f"SELECT * FROM {name}")
    }


def full_comparison(before, after):
    return [
        Change(key[0], "delete" if new is None else "insert" if old is None else "update", old, new)
        for key in before.keys() | after.keys()
        if (old := before.get(key)) != (new := after.get(key))
    ]


def exactly(changes):
    # As text, so that 1, 1.0 and True differ.
    return sorted(map(repr, changes))


def test_both_engines_give_the_diff_of_a_full_comparison(record, monkeypatch):
    instance = Instance(record, RULES)
    with instance.copy() as copy:
        start = every_row(copy)
    operations = set()
    for seed in range(1000):
        rng, kept = random.Random(seed), []
        with instance.copy() as copy:
            assert every_row(copy) == start
            for _ in range(rng.randrange(1, 25)):
                statements = [random_statement(rng) for _ in range(rng.randrange(1, 3))]
                with suppress(apsw.ConstraintError), copy.atomic():
                    copy.execute(";".join(statements))
                    kept += statements
            expected = full_comparison(start, every_row(copy))
            assert exactly(copy.changes()) == exactly(expected), seed
        operations |= {(change.table, change.op) for change in expected}
        if kept and seed % 20 == 0:
            monkeypatch.setattr("golddiff.engine.record.MOST_ROWS_FETCHED", seed % 40 * 1000)
            with record.applied(";".join(kept)) as gold:
                assert exactly(gold) == exactly(expected), seed
            assert exactly([*record.diffs_after_each(kept)][-1]) == exactly(expected), seed
    assert len(operations) == 6


def new_list(key, name, *items, note="", parent=None):
    blank = dict.fromkeys(VALUES["entries"])
    return [
        Change("lists", "insert", None, {"id": key, "name": name, "note": note, "parent_id": parent}),
        *(Change("entries", "insert", None, blank | {"list_id": key, "item": item}) for item in items),
    ]


def test_generated_keys_order_and_open_columns_do_not_count(differ):
    gold = new_list("ls_a", "Gym", 1, 2) + new_list("ls_b", "Car", 3, parent="ls_a")
    made = new_list("ls_b", "Gym", 2, 1, note="Mine") + new_list("ls_z", "Car", 3, parent="ls_b")
    assert differ.compare(gold, made[::-1]).equal


def test_lists_of_one_name_are_told_apart_by_their_entries(differ):
    gold = new_list("ls_a", "Mix", 1, 2) + new_list("ls_b", "Mix", 3, 4)
    assert differ.compare(gold, new_list("ls_a", "Mix", 3, 4) + new_list("ls_b", "Mix", 1, 2)).equal
    assert not differ.compare(gold, new_list("ls_a", "Mix", 1, 3) + new_list("ls_b", "Mix", 2, 4)).equal


def test_a_reference_to_an_old_row_counts(differ):
    gold = new_list("ls_a", "Gym", parent="ls_0")
    assert not differ.compare(gold, new_list("ls_a", "Gym", parent="ls_1")).equal


def test_a_duplicate_is_extra(differ):
    comparison = differ.compare(new_list("ls_a", "Gym"), new_list("ls_a", "Gym") + new_list("ls_b", "Gym"))
    assert (comparison.equal, comparison.matched, len(comparison.extra)) == (False, 1, 1)


def test_an_open_column_counts_in_a_row_that_existed(differ):
    old = new_list("ls_0", "Gym")[0].row
    gold = [Change("lists", "update", old, old | {"name": "Car"})]
    assert not differ.compare(
        gold, [Change("lists", "update", old, old | {"name": "Car", "note": "!"})]
    ).equal


def test_a_failure_lists_missing_extra_and_wrong_rows(differ):
    gold, made = new_list("ls_a", "Gym", 1, 2), new_list("ls_z", "Gmy", 1, 3)
    comparison = differ.compare(gold, made)
    assert comparison.matched == 1
    assert (comparison.wrong, comparison.missing, comparison.extra) == (
        [(gold[0], made[0])],
        gold[2:],
        made[2:],
    )


def test_a_table_is_named_by_the_sql_and_not_by_a_text_or_comment_in_it(record):
    assert record.tables_named_in("""SELECT 'entries' FROM main."LISTS" -- entries""") == ["lists"]
    with record.applied("WITH x AS (FROM lists) DELETE /* all */ FROM entries WHERE item = 1") as changes:
        assert [(change.table, change.op) for change in changes] == [("entries", "delete")]


@pytest.mark.parametrize("most", [0, 10**6])
def test_a_broken_key_is_found_from_the_changes_alone(record, monkeypatch, most):
    monkeypatch.setattr("golddiff.engine.record.MOST_ROWS_FETCHED", most)
    found = set()
    for sql in (
        "INSERT INTO lists SELECT * FROM lists",
        "INSERT INTO lists SELECT * FROM lists; UPDATE lists SET name = name || rowid",
        "UPDATE lists SET id = id || 'x'",
        "UPDATE lists SET parent_id = 'ls_none'",
        "UPDATE entries SET list_id = list_id || 'x'",
        "UPDATE lists SET name = name || 'x'",
    ):
        with record.applied(sql) as changes:
            broken = record.violations({}, record.schema.tables)
            assert record.violations({}, {change.table for change in changes}, changes) == broken, sql
            found |= set(broken)
    assert len(found) == 3


def test_no_broken_key_is_missed_after_random_writes(record):
    found = Counter()
    for seed in range(150):
        rng = random.Random(seed)
        sql = ";".join(random_statement(rng) for _ in range(rng.randint(1, 4)))
        with record.applied(sql) as changes:
            broken = record.violations({}, record.schema.tables)
            assert record.violations({}, record.schema.tables, changes) == broken, sql
            found.update(broken or ["intact"])
    assert len(found) == 5, found


def test_keys_are_checked_against_the_rows_as_they_are_after_filling(record):
    own = Record(record.schema)
    entry = "INSERT INTO entries (list_id, item) VALUES ('ls_0', 0)"

    def broken():
        with own.applied(entry) as changes:
            return own.violations({}, ["entries"], changes)

    own.insert("lists", {"id": "ls_0"})
    assert broken() == []
    own.insert("entries", {"list_id": "ls_0", "item": 0})
    assert broken() == ["entries has a unique key"]
    own.execute("DELETE FROM entries; DELETE FROM lists")
    assert broken() == ["entries.list_id points at a row of lists"]


def test_a_copy_plans_its_queries_from_statistics(record):
    with Instance(record, RULES).copy() as copy:
        assert {row["tbl"] for row in copy.rows("SELECT tbl FROM sqlite_stat1")} == {"lists", "entries"}
