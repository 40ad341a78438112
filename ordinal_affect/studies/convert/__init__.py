"""From any kind of annotation to preferences."""
