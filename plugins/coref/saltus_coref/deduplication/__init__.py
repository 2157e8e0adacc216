"""What a user of `saltus dedupe` touches. Only `commands` loads at start-up, so it stays light."""
