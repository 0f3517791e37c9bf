"""The one thing to do that gives a skill room for its description, where that is quick to know."""

from collections.abc import Collection

from skill_studio.core.budget import Listing
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import ActivationState
from skill_studio.evidence.counts import after_one_use, keeps_counts
from skill_studio.services.costs import costs

_MOST_ENTRIES = 1_000
_MOST_PLUGINS = 8


class RoomAdvice:
    """Tries single steps on the listing. In a huge one it tries none, and leaves that to `fit`."""

    def __init__(self, catalog: Catalog, skill: Skill) -> None:
        self._catalog = catalog
        self._skill = skill
        self._lister = catalog.rules.lister.for_trials()
        self._listed: list[Skill] = []
        if keeps_counts(catalog) and len(catalog.listing.entries) <= _MOST_ENTRIES:
            settled = self._lister.settle(catalog.survey, ActivationState())
            self._listed = [each for each in settled if each.state.is_listed]

    def plugin_to_switch_off(self, ran: Collection[str]) -> str:
        """The id of an unused plugin without which it fits, or nothing. `ran` names logged runs."""
        if not self._listed:
            return ""
        idle = [cost for cost in costs(self._catalog) if cost.is_idle_plugin and cost.sent]
        for cost in sorted(idle, key=lambda cost: -cost.sent)[:_MOST_PLUGINS]:
            assert cost.plugin
            rest = [each for each in self._listed if each.root.plugin_id != cost.plugin.id]
            listing = self._lister.allocate(self._catalog.survey, rest)
            if self._is_whole_in(listing) and self._can_go(cost.plugin.id, ran):
                return cost.plugin.id
        return ""

    def fits_once_used(self) -> bool:
        """Whether one more use is enough, as an agent may give room to used skills first."""
        after_use = after_one_use(self._catalog, [self._skill])
        # The lister for trials remembers the scores, so the agent's own is asked.
        return self._is_whole_in(self._catalog.rules.lister.allocate(after_use, self._listed))

    def _is_whole_in(self, listing: Listing) -> bool:
        return any(each.skill_id == self._skill.id and not each.is_cut for each in listing.entries)

    def _can_go(self, plugin_id: str, ran: Collection[str]) -> bool:
        """Whether our switch turns it off, and nothing but its unused skills goes with it."""
        # Imported here, because few answers get this far.
        from skill_studio.changes.switches.fit_steps import spare_plugins, uncounted_parts
        from skill_studio.services.fit import depended_on

        plugins = self._catalog.survey.plugins
        kept = {each.id for each in plugins if each.id != plugin_id or uncounted_parts(each)}
        steps = spare_plugins(self._catalog, ran, kept, Tier.PROJECT)
        return bool(steps) and not depended_on(self._catalog, steps, Tier.PROJECT)
