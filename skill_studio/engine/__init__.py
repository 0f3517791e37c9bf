"""What all agents share. It is handed a rule set, and names none."""
