"""Pure functions that hold a draft against its evidence and its brief."""
