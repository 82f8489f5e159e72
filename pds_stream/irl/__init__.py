"""Inverse reinforcement learning: from decisions and outcomes to rewards and values."""
