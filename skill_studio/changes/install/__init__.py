"""What installing and updating do to one folder, and to the other skills."""
