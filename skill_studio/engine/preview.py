"""One skill as the model would get it, with the facts that both front ends show beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

from skill_studio.core.arguments import split_arguments
from skill_studio.core.header import Document
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import Skill
from skill_studio.core.steps import Caller
from skill_studio.core.substitution import find_placeholders
from skill_studio.core.text import estimate_tokens
from skill_studio.core.tools import are_read_only
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import Admission, Outcome, RuleSet
from skill_studio.engine.served import served_files
from skill_studio.sources.folders import supporting_files

_CALL_WORDS = {Outcome.RAN: "runs unasked", Outcome.ASKS: "asks first"}


@dataclass(frozen=True, slots=True)
class Preview:
    skill: Skill
    document: Document
    content: MarkedText
    values: tuple[tuple[str, str | None], ...]
    """Each placeholder with the argument that it takes."""
    forks: bool
    admission: Admission
    """Of a call by the model."""

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.content.text)

    @property
    def is_read_only(self) -> bool | None:
        """`None` when it grants no tools."""
        tools = self.document.header.allowed_tools
        return are_read_only(tools) if tools else None

    @property
    def facts(self) -> list[str]:
        agent = self.document.header.text("agent")
        where = (f"fork ({agent})" if agent else "fork") if self.forks else "inline"
        tools = {True: ["read-only tools"], False: ["tools can write"], None: []}[self.is_read_only]
        return [where, _CALL_WORDS.get(self.admission.outcome, "model cannot call it"), *tools]


def files_of(catalog: Catalog, skill: Skill) -> Sequence[str]:
    return supporting_files(skill.folder) if skill.folder else served_files(catalog, skill)


def preview(
    catalog: Catalog, skill: Skill, typed: str = "", document: Document | None = None
) -> Preview:
    document = document or catalog.document(skill)
    skill = skill._replace(header=document.header)
    content = catalog.render(skill, typed, document)
    admission = catalog.rules.runner.admit(catalog.survey, skill, Caller.MODEL, content)
    if not skill.handles and not skill.state.can_wake:
        admission = Admission(Outcome.UNKNOWN, skill.reason)
    return Preview(
        skill,
        document,
        content,
        _values(catalog, document, typed),
        catalog.rules.runner.forks(skill),
        admission,
    )


def _values(catalog: Catalog, document: Document, typed: str) -> tuple[tuple[str, str | None], ...]:
    syntax, body, arguments = catalog.rules.runner.syntax, document.body, split_arguments(typed)
    if syntax is None:
        return ()
    names = document.header.argument_names if syntax.has_names else ()
    positions = {name: names.index(name) for name in names}
    numbered = (
        each
        for each in find_placeholders(body, names, syntax)
        if each.kind in ("position", "index")
    )
    positions |= {
        body[each.start : each.end]: each.argument
        for each in sorted(numbered, key=lambda each: each.argument)
    }
    return tuple(
        (label, arguments[at].value if at < len(arguments) else None)
        for label, at in positions.items()
    )


def twin_difference(
    catalog: Catalog, twin: RuleSet | None, shown: Preview, typed: str
) -> str | None:
    """A sentence, when the rule set that is easily confused with this one would send other text."""
    if (
        twin is None
        or twin.runner.syntax is None
        or catalog.rules.runner.syntax is None
        or not shown.document.body
    ):
        return None
    body, names = shown.document.body, shown.document.header.argument_names
    for syntax in (catalog.rules.runner.syntax, twin.runner.syntax):
        if any(each.kind == "position" for each in find_placeholders(body, names, syntax)):
            here, there = (
                ("second", "first")[each.first_position]
                for each in (catalog.rules.runner.syntax, twin.runner.syntax)
            )
            return f"$1 is the {here} argument here, but the {there} under {twin.name}."
    other = twin.runner.render(catalog.survey, shown.skill, shown.document, typed).text
    if other == shown.content.text:
        return None
    if other.startswith(shown.content.text):
        return f"{twin.name} would also append the arguments that no placeholder took."
    if shown.content.text.startswith(other):
        return f"{twin.name} would drop the arguments that no placeholder took."
    return f"{twin.name} would fill the missing arguments differently."
