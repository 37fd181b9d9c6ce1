"""What a module requires and where it runs, for the editor and the command line alike."""
