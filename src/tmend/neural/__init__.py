"""Augmented inputs, training data, the training loop and the trained models."""
