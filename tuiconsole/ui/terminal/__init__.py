"""What is sent to the terminal: in which colours and characters, how little, and when."""
