"""The commands, each declared with the decorators of `cli/command.py`."""
