"""The search for modes: one way of searching a file, and the list of what they have found."""
