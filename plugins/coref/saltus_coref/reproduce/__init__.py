"""`saltus reproduce names` and `saltus reproduce cora`: the experiments of Singh 2009."""
