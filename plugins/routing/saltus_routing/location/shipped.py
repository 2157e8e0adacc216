"""The options that come with location-routing, beside those that it inherits."""

from saltus import Option

OPTIONS: list[Option] = []
