"""What a certificate says: the study and its claims, the rules that prove them, and the formats."""
