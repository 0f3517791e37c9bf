"""Several plugins on one machine."""

import json

from tests.machine import catalog_of, skill_text

RECORDS = "home/.claude/plugins/installed_plugins.json"
MARKETPLACE = "home/.claude/plugins/marketplaces/shop/.claude-plugin/marketplace.json"
SETTINGS = "home/.claude/settings.json"


def install(machine, plugins, needs=None, settings=None):
    """`plugins` has, by name, each skill's description. `needs` has their dependencies."""
    records = {}
    for name, skills in plugins.items():
        manifest = {"name": name, "dependencies": (needs or {}).get(name, [])}
        folder = machine.plugin(name, manifest=manifest)
        records |= json.loads((machine.root / RECORDS).read_text())["plugins"]
        for skill, description in skills.items():
            text = skill_text(f"description: {description}", f"Of {name} {skill}.")
            machine.write(f"{folder}/skills/{skill}/SKILL.md", text)
    machine.write(RECORDS, {"version": 2, "plugins": records})
    rows = [{"name": name, "source": f"./{name}"} for name in plugins]
    machine.write(MARKETPLACE, catalog_of(rows))
    settings = settings or {}
    enabled = dict.fromkeys(records, True) | settings.get("enabledPlugins", {})
    machine.write(SETTINGS, {**settings, "enabledPlugins": enabled})


def loaded(machine):
    return {plugin.name for plugin in machine.catalog().survey.plugins if plugin.state == "active"}
