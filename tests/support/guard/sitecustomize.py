"""Blocks every socket but loopback. Subprocesses of the tests load this through PYTHONPATH."""

import ipaddress
import os
import socket
import sys

ALLOW_DOWNLOAD = "TESTS_ALLOW_MODEL_DOWNLOAD"


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost")


def audit(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if not is_loopback(host) and not os.environ.get(ALLOW_DOWNLOAD):
        raise socket.gaierror(socket.EAI_NONAME, f"The tests may not reach {host}")


sys.addaudithook(audit)
