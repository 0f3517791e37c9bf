"""The one policy on secrets, for text, commands, addresses and files. See docs/secrets.md.

`table` has the names and shapes, and there are two levels:

- Hide what looks secret (`redact_text`), for text that must stay readable, such as a skill's.
- Show only what is known to be safe (`shown_command`, `redact_url`), for a server's settings.

What is hidden is for showing, and is never written to a file.
"""

from skill_studio.core.secrets.addresses import redact_url, without_credentials
from skill_studio.core.secrets.commands import hidden_parts, secrets_in, shown_command
from skill_studio.core.secrets.files import (
    Leak,
    is_secret_file,
    is_template,
    leaks_in,
    secret_values,
    showable,
    shown_setting,
    without_server_secrets,
)
from skill_studio.core.secrets.finder import private_key_lines
from skill_studio.core.secrets.table import HIDDEN, is_secret_name
from skill_studio.core.secrets.text import (
    Redaction,
    cut_between_secrets,
    redact_quote,
    redact_text,
    scrubber,
)

__all__ = [
    "HIDDEN",
    "Leak",
    "Redaction",
    "cut_between_secrets",
    "hidden_parts",
    "is_secret_file",
    "is_secret_name",
    "is_template",
    "leaks_in",
    "private_key_lines",
    "redact_quote",
    "redact_text",
    "redact_url",
    "scrubber",
    "secret_values",
    "secrets_in",
    "showable",
    "shown_command",
    "shown_setting",
    "without_credentials",
    "without_server_secrets",
]
