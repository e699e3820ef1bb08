"""The checksums of identifiers that are used in Taiwan."""

import re

# In the order of their codes, which start at 10.
_ID_LETTERS = "ABCDEFGHJKLMNPQRSTUVXYWZIO"


def valid_national_id(text: str) -> bool:
    digits = f"{_ID_LETTERS.index(text[0]) + 10}{text[1:]}"
    weights = (1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1)
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=True)) % 10 == 0


def valid_business_number(text: str) -> bool:
    products = (int(digit) * weight for digit, weight in zip(text, (1, 2, 1, 2, 1, 2, 4, 1), strict=True))
    total = sum(sum(divmod(product, 10)) for product in products)
    # A seventh digit of 7 gives 10, which may count as 0 or as 1.
    return total % 5 == 0 or (text[6] == "7" and (total + 1) % 5 == 0)


def valid_card(text: str) -> bool:
    digits = map(int, reversed(re.sub(r"\D", "", text)))
    return sum(sum(divmod(digit * (1 + place % 2), 10)) for place, digit in enumerate(digits)) % 10 == 0
