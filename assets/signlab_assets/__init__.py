"""Trained models with their cards, and the drawn signs."""
