"""The models of the three built-in papers, written as a user's own would be."""
