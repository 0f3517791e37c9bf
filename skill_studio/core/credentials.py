"""Taking the credentials out of an address that is to be stored or shown."""

import re

# The second form is a password that holds a slash.
_USER_INFO = re.compile(r"[^/]*@|[^/:@]*:(?![0-9]*/).*@", re.DOTALL)


def without_credentials(location: str) -> str:
    """A URL that still works with a credential helper. An SSH login is needed, and no secret."""
    scheme, separator, rest = location.partition("://")
    if not separator or scheme == "file":
        return location
    if user_info := _USER_INFO.match(rest):
        rest = rest[user_info.end() :]
        if scheme.endswith("ssh"):
            login = re.split("[:@]", user_info[0])[0]
            rest = f"{login}@{rest}"
    return f"{scheme}://{re.split('[?#]', rest)[0]}"
