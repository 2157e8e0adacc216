"""From trajectories to options: dependencies, chains, abstraction, ranking, selection."""
