"""The reliability of episodes."""
