"""Logs of conversations, whichever agent wrote them: their events, an index, and following."""
