"""From a recording and its transcript to an Analysis."""
