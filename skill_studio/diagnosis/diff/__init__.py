"""What the model is sent now, against a commit."""
