"""Facts about ops and enums: generated data, access to it, and its generator. Internal."""
