"""Proactive decision support: reports and decisions in, recommendations out."""
