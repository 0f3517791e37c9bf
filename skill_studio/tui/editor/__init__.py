"""The editor, beside its live preview."""
