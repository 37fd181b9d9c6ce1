"""What is shown for the word under a cursor."""
