"""Fits models with Keras and scikit-learn, and exports them for the engine."""
