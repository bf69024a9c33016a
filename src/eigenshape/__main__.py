"""`python -m eigenshape`."""

from eigenshape.cli import main

if __name__ == "__main__":
    main()
