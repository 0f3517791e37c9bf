from argparse import ArgumentParser

from skill_studio.cli.call import Call
from skill_studio.cli.output import Part, Styled, skill_label
from skill_studio.cli.records import plain_value, skill_record
from skill_studio.core.scalars import shown
from skill_studio.engine.preview import files_of, preview
from skill_studio.sources.provenance import provenance

EXAMPLES = """\
skill-studio show deploy
skill-studio show .claude/skills/deploy --json"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a skill's name, folder or path")


def run(call: Call) -> int:
    catalog = call.catalog_with(call.options.name)
    skill = catalog.find(call.options.name)
    view, entry = preview(catalog, skill), catalog.entries.get(skill.id)
    fields, files = skill.header.frontmatter.values, files_of(catalog, skill)
    copies = [copy for copy in catalog.named(call.options.name) if copy is not skill]
    source = provenance(call.world, skill)
    if call.options.json:
        details = {
            "fields": plain_value(dict(fields)),
            "files": files,
            "bytes": skill.header.size,
            "tokens": view.tokens,
            "entry": entry.line if entry else None,
            "fork": view.forks,
            "call": view.admission.outcome,
            "read_only": view.is_read_only,
            "copies": [skill_record(copy) for copy in copies],
            "source": source.origin._asdict() | {"recorded_in": source.recorded_in}
            if source
            else None,
        }
        call.out.json(skill_record(skill) | details)
        return 0

    call.out.line(Styled(skill.name, "bold"), f"  {skill.tier}  ", skill_label(skill))
    for reason in skill.reasons:
        call.out.line(reason.text)
    elsewhere = f"served by {skill.root.group}" if skill.root.group else "built into the agent"
    facts = [("Path", call.world.pretty(skill.path) if skill.path else elsewhere)]
    if source:
        facts += [("Source", source.describe(call.world))]
    if skill.header.size:
        facts += [
            ("Runs", " · ".join(view.facts)),
            ("Size", f"{skill.header.size:,} bytes, ~{view.tokens:,} tokens"),
        ]
    facts += (
        [("Listed as", entry.line)]
        if entry
        else [("About", skill.description)]
        if not fields
        else []
    )
    facts += [
        ("Also", f"{call.world.pretty(copy.path or copy.tier)} ({copy.state})") for copy in copies
    ]
    _section(call, "", facts)
    _section(call, "Fields", [(key, shown(value)) for key, value in fields.items()])
    if files:
        call.out.line()
        call.out.heading("Files")
        call.out.table([(name,) for name in files], indent="  ")
    return 0


def _section(call: Call, title: str, pairs: list[tuple[str, str]]) -> None:
    rows: list[tuple[Part, Part]] = [(Styled(label, "dim"), text) for label, text in pairs]
    if rows:
        call.out.line()
        if title:
            call.out.heading(title)
        call.out.table(rows, indent="  " if title else "", cut=False)
