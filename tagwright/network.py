"""Whether an address stays on this machine."""

import ipaddress


def is_loopback(host: str) -> bool:
    """No name but localhost is looked up, since a name can be made to lead anywhere."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
