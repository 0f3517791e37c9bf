"""Whether the model would pick a skill for a prompt."""
