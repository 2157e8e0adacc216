"""The state of a search: its variables, their groupings, and the journal that undoes writes."""
