"""The app's side of each change: asking, showing the plan, and applying it."""
