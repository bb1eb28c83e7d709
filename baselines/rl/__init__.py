"""Self-play training, and the agents that it makes. Only `ppo` and `runs` need torch."""
