"""What learners leave behind: plain arrays that score rows, with no trainer imported."""
