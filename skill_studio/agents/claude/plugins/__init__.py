"""Claude Code's plugins: where they come from, whether each loads, and what it gives."""
