"""A project's lock file: its rows, and how the installed skills compare with them."""
