"""Installing and updating skills: `address` and `fetching` read a source, `review` judges it, `planning` writes."""
