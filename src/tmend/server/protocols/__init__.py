"""Adapters for the protocols that CAT tools already speak. Each is a router under its own prefix."""
