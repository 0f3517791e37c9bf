"""What differs between agents: one rule set each."""
