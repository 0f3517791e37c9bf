"""The agent's logs of its conversations."""
