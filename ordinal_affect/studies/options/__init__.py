"""How an analysis declares its options. Nothing here imports a numerical library."""
