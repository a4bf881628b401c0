"""Pages whose own scripts log what happens, in either engine."""
