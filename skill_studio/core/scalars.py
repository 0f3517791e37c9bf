"""YAML 1.2 scalars, and how JavaScript agents turn them back into text."""

import math
import re

_CONSTANTS: dict[str, object] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **dict.fromkeys((".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"), math.inf),
    **dict.fromkeys(("-.inf", "-.Inf", "-.INF"), -math.inf),
}
_DECIMAL = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_HEX_OR_OCTAL = re.compile(r"0x[0-9a-fA-F]{1,64}|0o[0-7]{1,64}")


def resolve(plain: str) -> object:
    """The value of an unquoted scalar. Every number is a float, as in JavaScript."""
    if plain in _CONSTANTS:
        return _CONSTANTS[plain]
    if plain[0].isalpha():
        return plain
    if _DECIMAL.fullmatch(plain):
        return float(plain)
    if _HEX_OR_OCTAL.fullmatch(plain):
        return float(int(plain, 0))
    return plain


def js_string(value: object) -> str:
    """JavaScript's `String(value)`."""
    match value:
        case str():
            return value
        case bool():
            return str(value).lower()
        case int() | float():
            return _js_number(value)
        case list():
            return ",".join("" if item is None else js_string(item) for item in value)
        case None:
            return "null"
    return "[object Object]"


def _js_number(number: float) -> str:
    from decimal import Decimal

    if not math.isfinite(number):
        return str(Decimal(number))
    if number == 0:
        return "0"
    exact = Decimal(repr(number)).normalize()
    has_no_exponent = 1e-6 <= abs(number) < 1e21
    return format(exact, "f" if has_no_exponent else "e")


def shown(value: object) -> str:
    """A value on one line, in YAML's flow style."""
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {shown(item)}" for key, item in value.items()) + "}"
    return js_string(value).strip()
