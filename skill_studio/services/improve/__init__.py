"""Having a model rewrite a description, and keeping that only if it is shown to be better."""
