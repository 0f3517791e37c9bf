"""Claude Code's permission check of shell commands."""
