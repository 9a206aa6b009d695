"""Running fits: from the cache, on threads or on a cluster."""
