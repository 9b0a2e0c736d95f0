import sys

from oncograph.cli import main

if __name__ == "__main__":
    sys.exit(main())
