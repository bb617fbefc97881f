"""The results of queries and analyses, arranged for people and for programs."""
