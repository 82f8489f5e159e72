"""Text to features: places, claims, document graphs, topics and copies."""
