"""Editor features, as plain functions of an analysis and a position. Internal."""
