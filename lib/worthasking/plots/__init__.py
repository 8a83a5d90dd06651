"""Plots: each function takes tidy data and returns a Figure."""
