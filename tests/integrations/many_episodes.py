"""Play 256 episodes in step, a thread each, and print what happened: many_episodes.py DATASET SUBSET"""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import psutil

import golddiff

EPISODES = 256


def play(dataset, case, idle, wait=lambda: None):
    """An idle episode makes no call, and so passes only if another's writes reach it."""
    with dataset.episode(case.id) as episode:
        wait()
        for number, turn in enumerate(case.reference, 1):
            for call in [] if idle else turn.calls:
                episode.call(call.name, call.arguments)
            if number == len(case.reference):
                wait()
            episode.end_turn(turn.reply)
        return episode.grade().passed, hash(json.dumps(episode.messages))


def main(folder, subset):
    dataset = golddiff.load(folder)
    cases = dataset.cases(subset)
    # Each case is played twice at once: once right, and once idle.
    chosen = islice(cycle(cases[:: max(1, len(cases) * 2 // EPISODES)]), EPISODES // 2)
    jobs = [(case, idle) for case in chosen for idle in (False, True)]
    sizes = []
    all_open = threading.Barrier(EPISODES, lambda: sizes.append(psutil.Process().memory_info().rss), 300)
    with ThreadPoolExecutor(EPISODES) as pool:
        together = list(pool.map(lambda job: play(dataset, *job, all_open.wait), jobs))
    alone = [play(dataset, *job) for job in jobs]
    passed = [passed for passed, _ in together]
    print(json.dumps({"megabytes": max(sizes) // 10**6, "as_alone": together == alone, "passed": passed}))


if __name__ == "__main__":
    main(*sys.argv[1:])
