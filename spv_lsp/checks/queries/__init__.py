"""Facts that several rules need. Rules share them here, and never import each other."""
