"""The test that a design calls for."""
