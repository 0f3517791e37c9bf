"""From the reasons that a rule set recorded to findings, each with its advice and fix."""
