"""Figures and one HTML page, drawn from the marts. Computes no metric."""
