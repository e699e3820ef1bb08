"""The command that makes a world from a user's database."""

import shlex
from typing import Annotated

from typer import Argument, Option

SHOWN = 6


def init(
    source: Annotated[str, Argument(help="A SQLite file, a .sql schema or dump, or a database URL.")],
    out: Annotated[str, Option(metavar="DIR", help="The world's folder.")],
    dialect: Annotated[
        str | None, Option(metavar="NAME", help="sqlite, postgres or mysql, if the file does not settle it.")
    ] = None,
    tables: Annotated[list[str] | None, Option(metavar="A,B", help="Take only these tables.")] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="A,B", help="Copy these tables' rows. All other rows are synthetic.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Replace the world in a folder that is not empty.")
    ] = False,
) -> None:
    """Write a world with no Python, from your own database."""
    from golddiff.engine.paths import expanded
    from golddiff.engine.world import installed_worlds
    from golddiff.importing.folder import left_out_notes, listed, world_name
    from golddiff.importing.init import init as write
    from golddiff.importing.job_draft import NoJob

    made = write(source, out, dialect, _names(tables), _names(keep), force=force)
    print(f"Wrote {out}: {len(made.tables)} tables and {made.tools} tools.")
    if made.kept:
        copied = ", ".join(f"{name} ({size:,})" for name, size in made.kept.items())
        print(f"Copied the rows of {copied}. All others are synthetic.")
    else:
        print("All its rows are synthetic: none was copied.")
    if made.personal:
        print(f"These look like personal data, and every dataset will hold them: {listed(made.personal)}.")
    if made.guessed_links:
        print(
            f"The source declares no foreign key, so these are guessed: {listed(made.guessed_links, SHOWN)}."
        )
    if isinstance(made.job, NoJob):
        print(f"No job was drafted: {made.job}. To write one, see golddiff's docs/jobs.md.")
    else:
        print(f"Drafted the job {made.job.name} in rulebook.toml. Its rules are made up, so put in your own.")
    if made.left_out:
        print("\nLeft out:", *left_out_notes(made.left_out, SHOWN), sep="\n  ")
    if made.worth_keeping:
        option = shlex.quote(",".join([*made.kept, *made.worth_keeping]))
        print(
            f"\nLook-up tables read better with their real rows. To copy them, add: --keep {option} --force"
        )
    if made.untranslated:
        print(f"\nFor --lang zh-TW, translate in text/zh-TW/labels.toml: {listed(made.untranslated, SHOWN)}.")
    world = shlex.quote(f"./{out}" if out in installed_worlds() else out)
    print("\nNext:")
    for suite in ["ebench"] if isinstance(made.job, NoJob) else ["ebench", "jobs"]:
        print(f"  golddiff build {suite} --world {world} --out output/{world_name(expanded(out))}")


def _names(options: list[str] | None) -> list[str]:
    listed = ",".join(options or ()).replace("，", ",").replace("、", ",")
    return [name.strip() for name in listed.split(",") if name.strip()]
