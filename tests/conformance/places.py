"""The files of a random tree that several parts of the generator write."""

USER = "home/.claude/settings.json"
PROJECT = "project/.claude/settings.json"
LOCAL = "project/.claude/settings.local.json"
MANAGED = "managed/managed-settings.json"
EXTRA = "home/extra.json"
STATE = "home/.claude.json"
PLUGIN_NAMES = ["kit", "ops", "web"]
