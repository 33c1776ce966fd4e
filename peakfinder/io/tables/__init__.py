"""Tables as people save them, and as peakfinder writes them."""
