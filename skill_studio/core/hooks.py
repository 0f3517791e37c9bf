"""What a `hooks` table would run, in a skill's frontmatter or a plugin's file."""

from collections.abc import Iterator

from skill_studio.core.scalars import shown


def hook_actions(hooks: object) -> Iterator[tuple[str, str]]:
    """Each event with a command. What has no command is given whole, so that nothing is missed."""
    if not isinstance(hooks, dict):
        return
    for event, value in hooks.items():
        for action in _actions(value):
            yield event, action


def _actions(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _actions(item)
    elif isinstance(value, dict) and "hooks" in value:
        yield from _actions(value["hooks"])
    elif isinstance(value, dict):
        yield shown(value.get("command", value))
    else:
        yield shown(value)
