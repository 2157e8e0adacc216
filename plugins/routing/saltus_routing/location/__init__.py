"""Chooses the sites of depots together with the routes from them."""
