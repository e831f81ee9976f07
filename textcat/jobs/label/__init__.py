"""Label files, folders and tables. Start at `job.run`."""
