"""What each page shows. No view reads more as the history grows, only as beliefs do."""
