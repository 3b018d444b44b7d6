"""The trajectory record, and the metrics over it. The record needs no numpy."""
