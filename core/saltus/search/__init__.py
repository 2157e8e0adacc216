"""The search: its one loop, its budgets and settings, and what it returns."""
