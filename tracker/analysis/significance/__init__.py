"""How often model B's own simulations give model A as great a gain in fit as the data do."""
