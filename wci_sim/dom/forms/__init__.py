"""Form controls, their validation, and submission."""
