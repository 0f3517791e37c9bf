"""How an agent hands a skill's text to the model.

Names and parameters are the agents'; the descriptions are ours.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Parameter(NamedTuple):
    name: str
    description: str
    type: str = "string"
    is_required: bool = True


class Tool(NamedTuple):
    name: str
    description: str
    parameters: tuple[Parameter, ...]

    @property
    def definition(self) -> dict[str, object]:
        properties = {
            each.name: {"type": each.type, "description": each.description}
            for each in self.parameters
        }
        required = [each.name for each in self.parameters if each.is_required]
        schema = {"type": "object", "properties": properties, "required": required}
        return {"name": self.name, "description": self.description, "input_schema": schema}


class Load(NamedTuple):
    """One call of the tool."""

    arguments: Mapping[str, object]
    action: str
    """What the client does on the user's machine, as a phrase."""
    result: str
    """The tool's result. For a fork, what stands before the sub-agent's answer."""
    message: str = ""
    """Text that follows the result in the same turn."""
    fork: str = ""
    """The only message of a sub-agent that runs the skill."""


def by_name(tool: str, parameter: str, *more: Parameter) -> Tool:
    """A tool that takes a listed skill's name."""
    return Tool(
        tool,
        "Loads the instructions of a listed skill.",
        (Parameter(parameter, "The skill's name."), *more),
    )


READ_FILE = Tool(
    "read_file",
    "Returns a range of lines from a file.",
    (
        Parameter("filePath", "The file's absolute path."),
        Parameter("startLine", "The first line, counted from 1.", "number"),
        Parameter("endLine", "The last line, which is included.", "number"),
    ),
)


def read_whole(path: str, text: str) -> Load:
    last = text.count("\n") + (not text.endswith("\n"))
    return Load(
        {"filePath": path, "startLine": 1, "endLine": last},
        f"Reads lines 1 to {last:,} of the file",
        text,
    )
