"""How people spell one number: 1,234.5 and 1 234,5 and (12) and 45 % and n/a."""

import re
import unicodedata
from typing import NamedTuple

MISSING_WORDS = (
    *("", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan"),
    *("nat", "null", "none", "nil", "missing", "undefined"),
)

# Listed, since "GTX 980" is no price.
CURRENCY = (
    r"(?:US|[ACR])?\$|[€£¥₹₩]|USD|EUR|GBP|JPY|CNY|RMB|INR|PKR|AED|SAR|CHF|CAD|AUD|NZD|HKD|SGD|KRW"
    r"|SEK|NOK|DKK|PLN|CZK|HUF|RUB|BRL|MXN|ZAR|IDR|MYR|THB|BDT|NGN|Rs\.?"
)
# "200 g (7.05 oz)" says one thing twice, but "1 h, 30 min" and "2 GB, 4 GB" do not.
_SECOND_QUANTITY = re.compile(
    r"(?P<first>[^(]*?\d ?(?P<unit>[^\W\d_]+|°[CF]))(?P<join> ?\(|, )~?"
    r"(?P<second>\d[\d.,]* ?(?!(?P=unit)\b)[^\d\s.,][^()]*)(?:[()].*)?"
)
_HAS_PARTS = re.compile(r"(?i)(y|yr|year|month|week|d|day|h|hr|hour|m|min|minute|ft|feet|lb|st)s?")
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<currency>{CURRENCY})? ?(?P<late_sign>-)?"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?P<exponent>[eE][-+]?\d+)?(?P<minus>-)?"
    r" ?(?P<unit>[%‰$€£¥₹\"]|°[CF]?|[^\W\d_]{1,8}(?:/[^\W\d_]{1,4})?)?(?(open)\))",
    re.UNICODE,
)
_GROUPED = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ])\d{3}(\2\d{3})*|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ])\d{3}(\2\d{3})*)(,\d+)?"),
}
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_TYPOGRAPHY = str.maketrans("−–’", "--'")
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)


class Spelled(NamedTuple):
    """A cell's value under each decimal mark (None where that reading is impossible)."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""
    second: str = ""  # A second quantity in the cell, as typed.

    def value(self, mark: str) -> float | None:
        return self.with_point if mark == "." else self.with_comma


def is_missing(cell: str | None) -> bool:
    return cell is None or cell.strip().lower() in MISSING_WORDS


def read_number(cell: str) -> Spelled | None:
    if _PLAIN.fullmatch(cell):  # Nearly all cells, so worth a short cut.
        is_grouped = "." not in cell or _GROUPED[","].fullmatch(cell.removeprefix("-"))
        return Spelled(float(cell), float(cell.replace(".", "")) if is_grouped else None)
    if len(cell) > 100:
        return None
    two = _SECOND_QUANTITY.fullmatch(" ".join(cell.split()))
    if two and not (two["join"] == ", " and _HAS_PARTS.fullmatch(two["unit"])):
        first = read_number(two["first"])
        return first and first._replace(second=two["second"])
    if re.search("[²³¹½¼¾]", cell):
        return None
    cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY).strip()
    if _INFINITY.fullmatch(cell):
        return Spelled(float(cell), float(cell))
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    signs = [match["open"], match["sign"] == "-", match["late_sign"], match["minus"]]
    negatives = sum(map(bool, signs))
    point, comma = (_value(match, mark, negatives) for mark in ".,")
    if negatives > 1 or (point is None and comma is None):
        return None
    return Spelled(point, comma, (match["currency"] or "") + (match["unit"] or ""))


def _value(match: re.Match[str], mark: str, negative: int) -> float | None:
    if not _GROUPED[mark].fullmatch(match["digits"]):
        return None
    if match["exponent"] and re.search(rf"[^\d{mark}]", match["digits"]):
        return None
    digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")
    return float(("-" if negative else "") + digits + (match["exponent"] or ""))


def decimal_evidence(cell: str) -> str | None:
    """The decimal mark that only this spelling allows, if any."""
    spelled = read_number(cell)
    # 19.999.999.999.999.900 is a number that a spreadsheet ruined: it proves nothing.
    if spelled is None or max(cell.count("."), cell.count(",")) > 3:
        return None
    if spelled.with_comma is None:
        return "."
    if spelled.with_point is None:
        return ","
    return decimal_evidence(spelled.second.split()[0]) if spelled.second else None
