"""A project's `skills-lock.json`, in the format of the `skills` installer."""
