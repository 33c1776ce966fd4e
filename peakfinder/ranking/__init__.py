"""Rankers, model files, and the picking and explaining of peaks."""

# Each ranker's module here, and its class. A model file names its ranker by one of these keys,
# never by a module of its own choosing. The command line reads this too, so it imports nothing.
RANKERS = {
    "additive": ("additive", "Additive"),
    "naive-bayes": ("paper", "NaiveBayes"),
    "tree": ("paper", "Tree"),
}
