"""What a study asks: its parts, the metrics, and how a file or a short form spells them."""
