"""What the sums say: a state, when a drop began and what explains it. None of it does I/O."""
