"""The typed records that cross the boundaries between stages, and out to users."""
