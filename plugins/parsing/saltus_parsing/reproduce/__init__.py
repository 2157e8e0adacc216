"""Reruns the experiments of Jiang et al. 2012."""
