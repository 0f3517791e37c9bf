"""What can be done about a problem: the choices behind the key that fixes."""
