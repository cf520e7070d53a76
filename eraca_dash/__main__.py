"""`python -m eraca_dash` is the `eraca` command."""

from eraca_dash.cli import main

if __name__ == "__main__":
    main(prog_name="eraca")
