"""How a certificate is made: measure, search, evaluate, encode, verify."""
