"""What any program needs of its surroundings: files, signals, progress and optional extras."""
