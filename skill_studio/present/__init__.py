"""Each result as lines and as JSON, worded once for the commands and the app."""
