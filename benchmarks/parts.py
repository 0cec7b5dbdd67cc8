"""The command line that the benchmarks share: some folders, then the parts to run."""

import argparse
from pathlib import Path


def run_parts(description, folders, *functions):
    parts = {function.__name__: function for function in functions}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    for folder in folders:
        parser.add_argument(folder, type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(parts)}; by default all")
    arguments = vars(parser.parse_args())
    if unknown := set(arguments["parts"]) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    for name in arguments["parts"] or parts:
        parts[name](*(arguments[folder] for folder in folders))
