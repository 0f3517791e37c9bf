"""Running every rule on a catalog, less what a project has chosen not to hear."""
