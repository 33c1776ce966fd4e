"""The shipped comment model."""
