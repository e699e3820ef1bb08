"""Other people's data, and the command."""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest

import golddiff
from golddiff.audit.run import audit
from golddiff.dataset.export import export
from tests.audit.conftest import read_rows, write_rows
from tests.conftest import LIBRARY

PARAMETERS = {
    "city": {"type": "string"},
    "days": {"type": "integer"},
    "unit": {"type": "string", "enum": ["celsius", "kelvin"]},
    "hours": {"type": "array", "items": {"type": "integer"}},
}
TOOL = {"name": "forecast", "parameters": {"type": "object", "properties": PARAMETERS, "required": ["city"]}}


def twinkle_row(case_id="a", tool="forecast", **accepted):
    return {
        "id": case_id,
        "question": [{"role": "user", "content": f"Weather {case_id}?"}],
        "functions": [TOOL],
        "answer": {"category": "simple", "ground_truth": [{tool: {"city": ["Tainan"]} | accepted}]},
    }


def found(path, *against):
    findings = audit(str(path), [str(other) for other in against]).findings
    return {(finding.id, finding.check, finding.severity) for finding in findings}


@pytest.fixture
def exported(sampler_folder, tmp_path):
    def in_layout(layout):
        export(golddiff.load(sampler_folder, worlds=[LIBRARY]), layout, tmp_path / layout)
        return tmp_path / layout

    return in_layout


@pytest.mark.parametrize(
    ("gold", "check", "severity"),
    [
        ({"tool": "other"}, "unknown tool", "error"),
        ({"city": [""]}, "missing argument", "error"),
        ({"city": ["Tainan", ""]}, "missing argument", "warning"),
        ({"colour": ["red"]}, "undeclared argument", "error"),
        ({"days": []}, "no accepted value", "error"),
        ({"days": ["3"]}, "type", "error"),
        ({"days": [True]}, "type", "error"),
        ({"hours": [[1, "two"]]}, "type", "error"),
        ({"days": [3, "3"]}, "type", "warning"),
        ({"hours": ["data['hours']"]}, "type", "warning"),
        ({"unit": ["rankine"]}, "enum", "error"),
        ({"unit": ["rankine", "kelvin"]}, "enum", "warning"),
    ],
)
def test_gold_that_does_not_fit_its_tool(tmp_path, gold, check, severity):
    sound = twinkle_row("b", days=[3.0, "", None], unit=["Celsius"], hours=[[1, 2]])
    write_rows(tmp_path / "cases.jsonl", [twinkle_row(**gold), sound])
    assert found(tmp_path) == {("a", check, severity)}


@pytest.mark.parametrize("layout", ["bfcl", "twinkle"])
def test_our_exports_are_clean_and_overlap_their_source(exported, sampler_folder, layout):
    report = audit(str(exported(layout)), [str(sampler_folder)])
    assert (report.layout, report.cases, report.not_run) == (layout, 32, [])
    assert [finding.check for finding in report.findings] == ["overlap"] * 32


def test_answers_that_do_not_pair_up(exported):
    folder = exported("bfcl")
    path = folder / "possible_answer" / "BFCL_v4_simple_python.json"
    first, second, third, *rest = read_rows(path)
    write_rows(path, [second, first, third | {"id": "stray"}, *rest])
    assert found(folder) == {
        (name, "ids", "error") for name in (first["id"], second["id"], third["id"], "stray")
    }


def test_a_file_as_people_save_it_and_rows_of_any_shape(tmp_path):
    faulty = twinkle_row("b", days=[])
    as_text = {name: value if name == "id" else json.dumps(value) for name, value in faulty.items()}
    odd = [twinkle_row(f"c{name}") | {name: 7} for name in ("question", "functions", "answer")]
    lines = [json.dumps(twinkle_row()), "", json.dumps(as_text), '{"id": "cut', "[]", *map(json.dumps, odd)]
    (tmp_path / "cases.jsonl").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    expected = {("b", "no accepted value"), (None, "line"), *((row["id"], "contract") for row in odd)}
    assert found(tmp_path / "cases.jsonl") == {(*each, "error") for each in expected}


def test_the_real_defects_of_bfcl():
    report = audit(str(Path(find_spec("bfcl_eval").origin).parent / "data"))
    errors = {(finding.id, finding.check) for finding in report.findings if finding.severity == "error"}
    assert {
        ("live_multiple_964-207-0", "missing argument"),
        ("live_multiple_862-181-3", "undeclared argument"),
        ("live_simple_106-63-0", "no accepted value"),
        ("live_multiple_87-38-4", "enum"),
        ("live_multiple_595-158-1", "type"),
    } <= errors
    assert len({case_id for case_id, _ in errors}) == 23


def test_the_command_writes_each_finding_and_keeps_text_as_text(command, tmp_path):
    write_rows(tmp_path / "cases.jsonl", [twinkle_row("<script>\x1b[2J", days=[])])
    ran = command(
        "audit", tmp_path / "cases.jsonl", "--json", tmp_path / "a.out", "--html", tmp_path / "a.html"
    )
    assert ran.status == 1 and "no accepted value (1)" in ran.out and "\x1b" not in ran.out
    (finding,) = json.loads((tmp_path / "a.out").read_bytes())["findings"]
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "days" in finding["message"] and finding["message"] in page and "<script>" not in page
    assert finding["advice"].startswith("List a value")


@pytest.mark.parametrize(
    ("content", "said"), [(None, "no such file"), ("a".encode("utf-16"), "is not UTF-8")]
)
def test_what_holds_no_case_is_refused(command, tmp_path, content, said):
    if content:
        (tmp_path / "cases.jsonl").write_bytes(content)
    ran = command("audit", tmp_path / "cases.jsonl")
    assert ran.status == 2 and said in ran.err
