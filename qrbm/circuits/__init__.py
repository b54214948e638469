"""Every lemma of the paper as a reversible circuit."""
