"""Run the rules, again only where an edit can matter, and turn what they find into diagnostics."""
