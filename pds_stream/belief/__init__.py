"""A memory that can be questioned: claims in, beliefs and answers out."""
