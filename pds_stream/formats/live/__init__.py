"""Sources that keep changing: growing files, folders and feeds."""
