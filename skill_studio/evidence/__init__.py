"""What the real agent did."""
