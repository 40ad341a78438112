"""Study files: from one TOML file, through features and preferences, to a report."""
