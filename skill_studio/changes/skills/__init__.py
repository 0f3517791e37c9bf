"""Making, moving, renaming and removing skills."""
