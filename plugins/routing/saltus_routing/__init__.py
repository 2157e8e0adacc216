"""Finds short tours, and routes for vehicles with capacities and time windows."""
