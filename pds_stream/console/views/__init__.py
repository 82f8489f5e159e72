"""What each page shows. Every view reads a bounded amount, however long the history."""
