"""The built-in example, and its MCP server."""
