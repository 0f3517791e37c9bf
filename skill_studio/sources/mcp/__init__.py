"""Asking an MCP server what it serves. `connect` is the way in, and only it loads the SDK."""
