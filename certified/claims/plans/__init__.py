"""How many rows a target error, or a study's goals, will need."""
