"""Run tasks on local processes or on a Dask cluster. Start at `mapping.map_tasks`."""
