"""The kinds of agent, and loading and saving them."""
