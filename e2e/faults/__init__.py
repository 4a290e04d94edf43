"""Seeded faults under load."""
