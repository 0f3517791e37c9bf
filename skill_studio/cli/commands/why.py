from argparse import ArgumentParser
from collections.abc import Sequence

from skill_studio.cli.call import Call
from skill_studio.cli.finding_formats import finding_record
from skill_studio.cli.findings import gathered, print_finding
from skill_studio.cli.output import Styled, state_label
from skill_studio.cli.records import skill_record
from skill_studio.core.text import one_line
from skill_studio.diagnosis.why.chain import Status
from skill_studio.diagnosis.why.explanation import Explanation, explain, searched_for
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.history import read_history

EXAMPLES = """\
skill-studio why deploy
skill-studio why ts-checker --file src/cart.ts
skill-studio why release-notes --prompt 'write the changelog for 2.0'"""

_STYLES = {Status.PASSED: "green", Status.BLOCKED: "bold red", Status.NOT_REACHED: "dim"}
_NEWEST_LOGS = 20


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a skill's name, folder or path")
    parser.add_argument(
        "--file", default="", metavar="PATH", help="would touching this file wake it?"
    )
    parser.add_argument(
        "--prompt", default="", metavar="TEXT", help="how does it rank for this prompt?"
    )


def run(call: Call) -> int:
    options = call.options
    catalog = searched_for(call.catalog(), options.name)
    history = read_history(catalog, limit=_NEWEST_LOGS)
    answer = explain(
        catalog, options.name, file=options.file, prompt=options.prompt, history=history
    )
    if options.json:
        call.out.json(_record(catalog, answer))
    else:
        _print(call, catalog, answer)
    return int(answer.blocked_by is not None)


def _record(catalog: Catalog, answer: Explanation) -> dict[str, object]:
    file = answer.file
    prompt = answer.prompt
    return {
        "name": answer.name,
        "state": answer.state,
        "causes": [finding_record(catalog, found) for found, _ in answer.causes],
        "verdict": answer.verdict,
        "blocked_by": answer.blocked_by.code if answer.blocked_by else None,
        "chain": [
            {"link": link.label, "status": link.status, "message": link.text}
            for link in answer.chain
        ],
        "copies": [skill_record(skill) for skill in answer.copies],
        "file": file
        and {"path": file.path, "wakes": file.wakes, "pattern": file.pattern, "message": file.text},
        "prompt": prompt and {"place": prompt.place, "message": prompt.text},
        "logs": answer.logs,
        "beyond_files": answer.beyond_files,
    }


def _print(call: Call, catalog: Catalog, answer: Explanation) -> None:
    out = call.out
    if skill := answer.skill:
        name = Styled(one_line(skill.name), "bold")
        out.line(name, f"  {skill.tier}  ", state_label(skill.state))
    style = "bold red" if answer.blocked_by else "bold green"
    out.line(Styled(one_line(answer.verdict), style))
    if answer.file and not answer.file.wakes:
        out.line(one_line(answer.file.text))
    out.line()
    links = [
        (Styled(f"{each.status.glyph} {each.label}", _STYLES[each.status]), each.text)
        for each in answer.chain
    ]
    out.table(links, indent="  ", cut=False)
    out.line()
    excerpts = {id(found): excerpt for found, excerpt in answer.causes}
    for group in gathered(found for found, _ in answer.causes):
        print_finding(out, catalog, group, excerpts[id(group[0])])
    others = [
        f"{call.world.pretty(each.path or each.tier)} ({each.state})" for each in answer.copies[1:]
    ]
    _section(call, "Other copies", others)
    if answer.prompt:
        _section(call, "The prompt", [answer.prompt.text, answer.prompt.ranking.estimate])
    _section(call, "The agent's logs", answer.logs)
    _section(call, "What files cannot show", answer.beyond_files)


def _section(call: Call, title: str, lines: Sequence[str]) -> None:
    if lines:
        call.out.heading(title)
        call.out.table([(line,) for line in lines], indent="  ", cut=False)
        call.out.line()
