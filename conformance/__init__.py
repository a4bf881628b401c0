"""Checks wci_sim against headless Chromium: see README.md in this folder."""
