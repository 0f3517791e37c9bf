"""Reading the world: folders, settings, plugins, servers, logs and changes on disk."""
