import pytest

from skillhub.core.addresses import is_allowed

PUBLIC = {
    "IPv4": "93.184.216.34",
    "just past a private range": "172.32.0.1",
    "IPv6": "2606:4700:4700::1111",
    "mapped": "::ffff:93.184.216.34",
    "NAT64": "64:ff9b::93.184.216.34",
    "6to4": "2002:5db8:d822::1",
}
NOT_PUBLIC = {
    "loopback": "127.0.0.1",
    "all of loopback": "127.200.0.9",
    "unspecified": "0.0.0.0",
    "this network": "0.1.2.3",
    "private 10": "10.0.0.1",
    "private 172": "172.31.255.255",
    "private 192": "192.168.1.1",
    "link-local": "169.254.169.254",
    "carrier-grade NAT": "100.100.100.200",
    "protocol assignments": "192.0.0.192",
    "Azure host agent": "168.63.129.16",
    "benchmarking": "198.18.0.1",
    "multicast": "224.0.0.1",
    "broadcast": "255.255.255.255",
    "IPv6 loopback": "::1",
    "IPv6 unspecified": "::",
    "unique local": "fd00:ec2::254",
    "IPv6 link-local with a zone": "fe80::1%eth0",
    "site-local": "fec0::1",
    "IPv6 multicast": "ff0e::1",
    "mapped loopback": "::ffff:127.0.0.1",
    "mapped carrier-grade NAT": "::ffff:100.64.0.1",
    "IPv4-compatible": "::10.0.0.1",
    "translated": "::ffff:0:10.0.0.1",
    "NAT64 of a private address": "64:ff9b::10.0.0.1",
    "local NAT64": "64:ff9b:1::1",
    "6to4 of loopback": "2002:7f00:1::1",
    "Teredo": "2001:0:4136:e378:8000:63bf:3fff:fdd2",
    "documentation": "2001:db8::1",
    "not an address": "example.com",
}
ENTRIES = {
    "a host allows every port": ("wiki.corp", "wiki.corp", 8443, True),
    "a port allows that port": ("wiki.corp:8443", "wiki.corp", 8443, True),
    "a port allows no other": ("wiki.corp:8443", "wiki.corp", 443, False),
    "case and spaces do not matter": (" Wiki.CORP ", "WIKI.corp", 80, True),
    "a final dot does not matter": ("wiki.corp", "wiki.corp.", 80, True),
    "a subdomain is another host": ("wiki.corp", "a.wiki.corp", 80, False),
    "a longer name is another host": ("wiki.corp", "wiki.corp.example", 80, False),
    "an address allows itself": ("10.0.0.1", "10.0.0.1", 80, True),
    "an address does not allow names for it": ("10.0.0.1", "rebound.example", 80, False),
    "IPv6 in any spelling": ("[FD00:0::1]", "fd00::1", 80, True),
    "IPv6 with its port": ("[fd00::1]:81", "fd00::1", 81, True),
    "IPv6 with another port": ("[fd00::1]:81", "fd00::1", 80, False),
    "an international name": ("büro.corp", "xn--bro-hoa.corp", 80, True),
    "a bad port allows nothing": ("wiki.corp:web", "wiki.corp", 80, False),
    "a network allows nothing": ("10.0.0.1/8", "10.0.0.1", 80, False),
    "an empty entry allows nothing": ("", "", 80, False),
    "there are no wildcards": ("*", "wiki.corp", 80, False),
}


@pytest.mark.parametrize("address", PUBLIC.values(), ids=list(PUBLIC))
def test_a_public_address_is_allowed(address: str) -> None:
    assert is_allowed(address, host="site.example", port=443, internal_hosts=[])


@pytest.mark.parametrize("address", NOT_PUBLIC.values(), ids=list(NOT_PUBLIC))
def test_any_other_address_is_refused(address: str) -> None:
    assert not is_allowed(address, host="site.example", port=443, internal_hosts=["wiki.corp"])


@pytest.mark.parametrize(("entry", "host", "port", "allowed"), ENTRIES.values(), ids=list(ENTRIES))
def test_internal_hosts(entry: str, host: str, port: int, allowed: bool) -> None:
    assert is_allowed("10.0.0.1", host=host, port=port, internal_hosts=["[broken", entry]) is allowed
