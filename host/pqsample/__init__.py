"""Host side of pqsample."""
