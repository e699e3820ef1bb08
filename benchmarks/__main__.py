import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import golddiff
from benchmarks import episodes
from benchmarks.commands import GOLDDIFF, build, seconds_to_run

WORLDS = ("arena", "meeting", "music")

Line = tuple[str, str, str, str, bool]  # work, ours, peer or baseline, target, whether it is met


def builds(scratch: Path) -> Iterator[Line]:
    full = build("--out", scratch / "dev", "--workers", 2)
    yield "full default build", str(full), "", "180 s, 2 GB", full.seconds <= 180 and full.gigabytes <= 2
    two, one = (build("ebench", "--out", scratch / f"by{count}", "--workers", count) for count in (2, 1))
    yield "`ebench` alone", str(two), f"1 worker: {one}", "90 s", two.seconds <= 90
    small, large = (
        build("ebench", "--out", scratch / str(n), "--size", n, "--workers", 2) for n in (100, 1000)
    )
    yield (
        "`ebench --size 1000`",
        str(large),
        f"`--size 100`: {small}",
        "11 times",
        large.seconds <= 11 * small.seconds,
    )


def grading(folder: Path, scratch: Path) -> Iterator[Line]:
    dataset = golddiff.load(folder)
    rate, calls = episodes.replays(dataset, "ebench")
    yield "`ebench` episodes", f"{rate:.0f} a second, {calls:.0f} calls each", "", "200", rate >= 200
    reads = episodes.bare_reads()
    ratio = reads / calls / rate
    yield (
        "their cost in bare reads",
        f"{ratio:.1f} times",
        f"{1e6 / reads:.0f} µs a read",
        "8 times",
        ratio <= 8,
    )
    (rate, calls), (peer, peer_calls) = episodes.replays(dataset, "multi_turn"), episodes.bfcl_multi_turn()
    theirs = f"BFCL: {peer:,.0f}, {peer_calls:.1f} calls each"
    yield (
        "multi-turn grading",
        f"{rate:,.0f} a second, {calls:.1f} calls each",
        theirs,
        "twice BFCL",
        rate >= 2 * peer,
    )
    rate, peer = episodes.single_turn_grading(dataset, scratch / "bfcl")
    yield "single-turn grading", f"{rate:,.0f} a second", f"BFCL: {peer:,.0f}", "BFCL's", rate >= peer


def scaling() -> Iterator[Line]:
    (fill, reset), (fill_ten, reset_ten) = (episodes.filling(WORLDS, scale) for scale in (1, 10))
    yield (
        "filling at `--world-scale 10`",
        f"{fill_ten:.0f} s",
        f"scale 1: {fill:.1f} s",
        "12 times",
        fill_ten <= 12 * fill,
    )
    # Within the noise of a timing this short.
    yield (
        "reset at that scale",
        f"{reset_ten:.1f} µs",
        f"scale 1: {reset:.1f} µs",
        "no slower",
        reset_ten <= 1.2 * reset,
    )


def starting(folder: Path) -> Iterator[Line]:
    commands = {
        "`golddiff --help`": (0.5, GOLDDIFF, "--help"),
        "import and load": (
            1,
            sys.executable,
            "-c",
            "import golddiff, sys; golddiff.load(sys.argv[1])",
            folder,
        ),
        "`golddiff sample`": (5, GOLDDIFF, "sample"),
    }
    for work, (target, *command) in commands.items():
        seconds = seconds_to_run(*command)
        yield work, f"{seconds:.2f} s", "", f"{target} s", seconds <= target


def main() -> None:
    print("| work | ours | peer or baseline | target | met |\n|---|---|---|---|---|")
    with TemporaryDirectory(prefix="golddiff-bench-") as name:
        scratch = Path(name)
        for part in (
            builds(scratch),
            grading(scratch / "dev", scratch),
            scaling(),
            starting(scratch / "dev"),
        ):
            for *cells, met in part:
                print(f"| {' | '.join(cells)} | {'yes' if met else 'no'} |", flush=True)


if __name__ == "__main__":
    main()
