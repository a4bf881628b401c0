"""The cascade, for the few properties that decide what a page shows. There is no layout."""
