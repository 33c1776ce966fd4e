"""Models that place a comment in affect space: their training, files and scores."""
