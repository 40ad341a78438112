"""Episodes: stretches of time that raters marked with a label."""
