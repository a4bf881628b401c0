"""Generated style sheets, and changes to the page under them."""
