"""Score prompt matching on labelled prompts, through the product's own catalog and index.

usage: python -m tests.benchmarks.triggers TRIGGERS.json

The file is {"skills": [{"name", "description"}], "queries": [{"text", "skill", "should_trigger"}]}.
"""

import argparse
import json
import re
import statistics
import tempfile
import time
import zlib
from dataclasses import replace
from pathlib import Path

from skill_studio import load_catalog
from skill_studio.triggers.lexical.ranking import Index
from tests.machine import Machine


def install(skills, folder):
    """Every skill keeps its description, and the bundled ones compete too."""
    machine = Machine(folder)
    for skill in skills:
        machine.skill(
            skill["name"], f"description: {json.dumps(skill['description']).replace('---', '- -')}"
        )
    return load_catalog(replace(machine.world, budget=10**9))


def is_held_out(query):
    """The weights were chosen on the prompts of the other half of the skills."""
    return zlib.crc32(query["skill"].encode()) % 2 == 1


def share(flags):
    flags = list(flags)
    return f"{sum(flags) / len(flags):.3f}" if flags else "    -"


def false_flags(data):
    """How many prompts have a strong match among all the skills but their own."""
    count = 0
    for absent in data["skills"]:
        with tempfile.TemporaryDirectory() as folder:
            others = [skill for skill in data["skills"] if skill is not absent]
            index = Index(install(others, Path(folder).resolve()))
        own = (query for query in data["queries"] if query["skill"] == absent["name"])
        count += sum(
            bool(index.strong_match(query["text"])) for query in own if query["should_trigger"]
        )
    return count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("triggers", type=Path)
    data = json.loads(parser.parse_args().triggers.read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        catalog = install(data["skills"], Path(folder).resolve())
    index, results, costs = Index(catalog), [], []
    for query in data["queries"]:
        started = time.process_time()
        ranking = index.match(query["text"])
        costs.append(time.process_time() - started)
        results.append((query, index.rank(query["text"], catalog.find(query["skill"])), ranking))
    wanted = [result for result in results if result[0]["should_trigger"]]
    groups = {
        "all": lambda query, _: True,
        "held out": lambda query, _: is_held_out(query),
        "Chinese": lambda query, _: re.search("[\u4e00-\u9fff]", query["text"]),
        "Chinese, held out": lambda query, _: (
            re.search("[\u4e00-\u9fff]", query["text"]) and is_held_out(query)
        ),
        "close calls": lambda _, ranking: ranking.is_close_call,
        "not close calls": lambda _, ranking: not ranking.is_close_call,
    }
    print(f"{'prompts':<18} count  first  in three")
    for name, belongs in groups.items():
        places = [
            standing.place or len(catalog.skills)
            for query, standing, ranked in wanted
            if belongs(query, ranked)
        ]
        print(
            f"{name:<18} {len(places):>5}  {share(p == 1 for p in places)}  "
            f"{share(p <= 3 for p in places)}"
        )
    unwanted = [standing for query, standing, _ in results if not query["should_trigger"]]
    print(
        f"test passes {share(each.fires for _, each, _ in wanted)} "
        f"of {len(wanted)} prompts that should trigger"
    )
    print(
        f"test passes {share(not each.fires for each in unwanted)} "
        f"of {len(unwanted)} that should not"
    )
    judged = [
        (query, rank, index.can_judge(query["text"], catalog.find(query["skill"])))
        for query, rank, _ in wanted
    ]
    for name, is_wanted in (("judged", True), ("in another language", False)):
        firsts = [rank.place == 1 for _, rank, is_judged in judged if is_judged == is_wanted]
        print(f"{name}: {len(firsts)} prompts, right skill first {share(firsts)}")
    found = (
        index.strong_match(query["text"]) is catalog.find(query["skill"]) for query, _, _ in wanted
    )
    print(f"a strong match finds the skill for {sum(found)} of {len(wanted)}")
    print(f"and flags {false_flags(data)} of them when their skill is not installed")
    print(f"{statistics.median(costs) * 1000:.1f} ms of CPU a prompt (median)")


if __name__ == "__main__":
    main()
