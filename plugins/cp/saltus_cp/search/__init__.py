"""The strategy `weighting`, which spends a budget on a problem that has Expressions."""
