"""The model: a latent-variable PCFG, its lexicon and its tagger."""
