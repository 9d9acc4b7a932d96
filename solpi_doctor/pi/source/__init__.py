"""Reading TypeScript and JavaScript modules without running them."""
