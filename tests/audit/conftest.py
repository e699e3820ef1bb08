import json
import shutil

import pytest

from golddiff.audit.run import audit
from golddiff.dataset.folder import content_id, sha256, unchecked_manifest
from tests.conftest import LIBRARY


def read_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


class Tampered:
    """A copy of a dataset to plant faults in."""

    def __init__(self, folder):
        self.folder = folder

    def rows(self, name):
        return read_rows(self.folder / "data" / f"{name}.jsonl")

    def write(self, name, rows):
        write_rows(self.folder / "data" / f"{name}.jsonl", rows)

    def edit(self, name, column, change, where=lambda row: True):
        """Changes one row, and gives it. For JSON text, `change` may alter the decoded value in place."""
        rows = self.rows(name)
        row = next(filter(where, rows))
        if isinstance(row[column], str) and row[column][:1] in "[{":
            value = json.loads(row[column])
            change(value)
            row[column] = json.dumps(value, ensure_ascii=False)
        else:
            row[column] = change(row[column])
        self.write(name, rows)
        return row

    def reseal(self):
        manifest = unchecked_manifest(self.folder)
        files = {name: sha256(self.folder / name) for name in manifest.files}
        sealed = {"files": files, "content_id": content_id(files, manifest.counts, manifest.worlds)}
        (self.folder / "manifest.json").write_text(
            manifest.model_copy(update=sealed).model_dump_json(), "utf-8"
        )

    def found(self, *against, reseal=True):
        """The checks that found something, by the id that they name."""
        if reseal:
            self.reseal()
        self.report = audit(str(self.folder), [str(path) for path in against], [str(LIBRARY)])
        named = {}
        for finding in self.report.findings:
            named.setdefault(finding.id, set()).add(finding.check)
        return named


@pytest.fixture
def copy(sampler_folder, tmp_path):
    return Tampered(shutil.copytree(sampler_folder, tmp_path / "copy"))
