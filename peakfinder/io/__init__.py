"""Files, text, times, tables, the cache, notes and progress."""
