"""Time the commands and the app on 100, 1,000 and 10,000 skills, and print the tables of docs/performance.md."""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks import app, commands
from tests.benchmarks.trees import add_folders, lay, long_skill, read_skills

SIZES = (100, 1_000, 10_000)
ROUNDS = 7


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def table(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def ms(seconds):
    return f"{seconds * 1_000:,.0f} ms"


def report_commands(trees, _skills):
    columns = [
        commands.medians(commands.commands_for(tree), tree, ROUNDS) for tree in trees.values()
    ]
    table("Command", *(f"{size:,} skills" for size in trees))
    for label in columns[0]:
        row(f"`{label}`", *(ms(column[label]) for column in columns))


def report_start(trees, skills):
    wide = lay(trees[1_000].root.with_name("wide"), skills, 1_000)
    add_folders(wide, 50_000)
    cases = {
        "1,000 skills": trees[1_000],
        "1,000 skills, 50,000 folders": wide,
        "10,000 skills": trees[10_000],
    }
    empty, times = app.start_times(list(cases.values()), ROUNDS)
    table("Start", "First frame", "Skills shown")
    row("An empty Textual app", ms(empty), "")
    for label, moments in zip(cases, times, strict=True):
        row(label, *map(ms, moments))


def report_keys(trees, skills):
    table("A key, at p95", "First change", "Last change")
    for size, length in ((10_000, 200), (100, 5_000)):
        trees[size].write("typed-into", long_skill(skills, length))
        with app.opened(trees[size]) as terminal:
            times = app.browsing_times(terminal) if size == 10_000 else {}
            times |= app.writing_times(terminal, "typed-into")
        for place, keys in times.items():
            subject = f"{size:,} skills" if size == 10_000 else f"a {length:,}-line skill"
            row(
                f"In the {place}, {subject}",
                *(ms(app.p95(each)) for each in zip(*keys, strict=True)),
            )


def report_running(trees, _skills):
    table("While it runs", "")
    with app.opened(trees[1_000]) as terminal:
        row(
            "A save until it shows, 1,000 skills, at p95",
            ms(app.p95(app.save_times(terminal, trees[1_000]))),
        )
    with app.opened(trees[10_000]) as terminal:
        memory, share = app.at_rest(terminal)
    row("Memory, 10,000 skills", f"{memory / 1e6:.0f} MB")
    row("CPU when idle, 10,000 skills", f"{share:.1%}")


REPORTS = {
    "commands": report_commands,
    "start": report_start,
    "keys": report_keys,
    "running": report_running,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds skills, at any depth or in a tar archive")
    parser.add_argument("--only", choices=REPORTS, action="append", help="print only this table")
    options = parser.parse_args()
    if not (found := read_skills(options.folder)):
        parser.error(f"{options.folder} holds no SKILL.md")
    with tempfile.TemporaryDirectory() as scratch:
        laid = {size: lay(Path(scratch, str(size)), found, size) for size in SIZES}
        for name in options.only or REPORTS:
            REPORTS[name](laid, found)
