"""From the rows that a study asks about to its certificate."""
