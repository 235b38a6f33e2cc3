"""The HTTP server: a native API, the protocols of CAT tools, the workbench and the rating page."""
