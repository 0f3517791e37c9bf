"""The manifests of the plugins and marketplaces that an author has, held to the agent's rules."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from skill_studio.agents.registry import conventions
from skill_studio.core.cause import Cause
from skill_studio.core.shapes import place_of
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.rules.subject import MOST_OF_A_KIND
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.authored import top_of
from skill_studio.sources.json_files import JsonFile, read_json, source_text
from skill_studio.sources.plugins import MANIFEST, MARKETPLACE

_JSON_ADVICE = "Correct the file; JSON is UTF-8, with no comments and no comma after the last item."


def manifests_of(catalog: Catalog, paths: Sequence[Path]) -> list[Path]:
    """The manifests that the search of `paths` met, less any marketplace above them."""
    manifests = []
    for file in catalog.reader.files:
        is_inside = file.name == MARKETPLACE.name and any(map(file.is_relative_to, paths))
        if file.parent.name == MANIFEST.parent.name and (is_inside or file.name == MANIFEST.name):
            manifests.append(file)
    return sorted(file for file in manifests if file.exists())


def with_manifests(
    catalog: Catalog, manifests: Sequence[Path], findings: list[Finding]
) -> list[Finding]:
    """The findings, with every fault of the manifests in place of the first that stopped a load."""
    validated: list[Finding] = []
    for path in manifests:
        validated += _validated(catalog, read_json(path, catalog.reader))
        if path.name == MANIFEST.name:
            hooks = read_json(top_of(path) / conventions().hooks_file, catalog.reader)
            if hooks.error:
                validated.append(_unparsed(hooks, Cause.PLUGIN_MANIFEST))
    told = {(found.cause, found.path) for found in validated}
    return validated + [found for found in findings if (found.cause, found.path) not in told]


def _unparsed(file: JsonFile, cause: Cause) -> Finding:
    found = finding_of(cause, f"{file.path.name} {file.error}.", path=file.path)
    return found._replace(line=file.line, advice=_JSON_ADVICE)


def _validated(catalog: Catalog, file: JsonFile) -> Iterator[Finding]:
    validate = catalog.rules.manifest_misfits
    if validate is None:
        return
    is_marketplace = file.path.name == MARKETPLACE.name
    cause = Cause.MARKETPLACE_MANIFEST if is_marketplace else Cause.PLUGIN_MANIFEST
    if file.error:
        yield _unparsed(file, cause)
        return
    for misfit in islice(validate(file, catalog.reader), MOST_OF_A_KIND):
        line, column = place_of(misfit.keys, source_text(file.path, catalog.reader))
        message = f"In {file.path.name}, {misfit.name} {misfit.clause}."
        yield finding_of(cause, message, path=file.path)._replace(
            line=line,
            column=column,
            effect=f"It fails {catalog.rules.title}'s validation, or the install.",
            advice=misfit.advice,
        )
