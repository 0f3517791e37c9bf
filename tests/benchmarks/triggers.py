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
    print(f"{statistics.median(costs) * 1000:.1f} ms of CPU a prompt (median)")


if __name__ == "__main__":
    main()
