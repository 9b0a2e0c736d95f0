"""Tables to figures and HTML."""
