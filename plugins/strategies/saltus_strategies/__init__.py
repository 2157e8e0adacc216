"""Strategies that apply to some shapes of state: sweeps, levels, crossover and tempering."""
