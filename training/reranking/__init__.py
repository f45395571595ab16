"""Re-ranks the candidates of a trained or served system. Never retrains it."""
