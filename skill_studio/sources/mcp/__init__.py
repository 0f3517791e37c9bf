"""Asking an MCP server what it serves. `connect` is the way in, and loads the SDK only when it is called."""
