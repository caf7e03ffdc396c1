# SPDX-License-Identifier: GPL-2.0-or-later
"""Three ways to reach one function; see languages.md."""


def price(item: int) -> int:
    return len(str(item * item))


def quote(count: int) -> int:
    total = 0
    for item in range(count):
        total += price(item)
    return total


def refund(item: int) -> int:
    if price(item):
        raise ValueError(item)
    return 0


def main() -> None:
    for item in range(100):
        quote(50)
        try:
            refund(item)
        except ValueError:
            price(item)


main()
