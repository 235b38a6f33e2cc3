"""Hard checks, features, ranking and confidence."""
