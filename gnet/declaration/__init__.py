"""How a method is declared, once, for every interface."""
