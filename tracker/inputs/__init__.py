"""What a user's code reads besides its arguments: files, variables and libraries."""
