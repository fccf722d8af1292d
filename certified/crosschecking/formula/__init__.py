"""The user's own formula as the truth. This loads sympy, so it is imported only when needed."""
