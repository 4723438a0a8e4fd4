"""Tables as data: the figures that code works out from them, and what can be drawn."""
