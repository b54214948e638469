"""Everything that runs a circuit."""
