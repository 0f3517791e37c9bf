"""Skills in the forms that other people take them in."""
