"""Skills to be had from a folder, an archive or a git repository."""
