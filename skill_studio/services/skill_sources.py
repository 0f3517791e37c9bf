"""The repositories and marketplaces that a catalog's skills came from."""

from skill_studio.engine.catalog import Catalog
from skill_studio.services.show import source_of
from skill_studio.sources.installs import Origin


def skill_sources(catalog: Catalog) -> dict[str, list[str]]:
    """The names and addresses of each skill's source, by id. One with no source is left out."""
    survey, market = catalog.survey, catalog.rules.market
    if market:
        of_plugins = market.sources(survey)
    else:
        of_plugins = {each.id: [each.marketplace] for each in survey.plugins if each.marketplace}
    found = {}
    for skill in catalog.skills:
        if skill.root.plugin_id in of_plugins:
            found[skill.id] = of_plugins[skill.root.plugin_id]
        elif source := source_of(catalog, skill):
            found[skill.id] = [_address(catalog, source.origin)]
    return found


def _address(catalog: Catalog, origin: Origin) -> str:
    """Where it is, with the host that a lock file's `owner/repository` leaves out."""
    if origin.kind == "github" and ":" not in origin.location:
        return f"github.com/{origin.location}"
    return catalog.world.pretty(origin.location)
