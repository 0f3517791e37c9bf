"""Finding the words in a skill that a careful person would want to read."""
