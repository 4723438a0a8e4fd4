"""What the Planner, Researcher, Writer and Editor decide. No I/O happens here."""
