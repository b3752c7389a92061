"""Counts, the funnel, dwell, occupancy, flows and conversion: every figure that a table or a report gives."""
