"""Where threads are kept: checkpointers, the ledger beside them, locks and migrations."""
