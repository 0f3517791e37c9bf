"""The numbered views beside the tree."""
