"""Distortions, preprocessing and inference in NumPy: the same files run in every interface."""
