"""Every bound that applies to the same evidence, side by side."""
