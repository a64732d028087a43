"""python -m tfsession capture SCRIPT [ARGS]"""

import argparse
import os

from ._capture import capture


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tfsession")
    command = parser.add_subparsers(dest="command", required=True).add_parser(
        "capture",
        help="print the profile that a script gives TensorFlow",
        description="Runs a script until it makes its first session or runs its first eager op, "
        "stops it there, and prints its settings as a profile. "
        "What the script prints goes to standard error.",
    )
    command.add_argument("--name", default="captured", help="the profile's name")
    command.add_argument("script", metavar="SCRIPT")
    command.add_argument("arguments", metavar="ARGS", nargs=argparse.REMAINDER, default=[])
    given = parser.parse_args()
    if not os.path.exists(given.script):
        parser.exit(1, f"cannot read `{given.script}`: there is no such file\n")
    capture(given.script, given.arguments, given.name)


if __name__ == "__main__":
    main()
