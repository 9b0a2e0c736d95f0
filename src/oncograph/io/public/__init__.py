"""Public data by name: the services, the cache, and what each name stands for."""
