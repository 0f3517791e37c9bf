"""What the app keeps for itself."""
