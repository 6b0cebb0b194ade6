"""A seccomp filter for the parts of the kernel that namespaces and resource limits leave open."""

import errno
import socket
import struct

# Each processor's audit number, and its column in the tables below.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_SOCKET = (41, 198)
_REFUSED = {
    # The server's keyring and the kernel's log.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    # Memory that belongs to no process, and so is not counted.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    # Taking over the first process, which ends all the others.
    "ptrace": (101, 117),
    "process_vm_writev": (311, 271),
    # Ways round this filter, and the usual ways into the kernel.
    "io_uring_setup": (425, 425),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
# A network namespace does not confine every family: vsock reaches a virtual machine's host.
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6)

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _PROCESSOR, _FIRST_ARGUMENT = 0, 4, 16
_X32_CALLS = 0x40000000
_ALLOW, _REFUSE = (_RETURN, 0, 0, 0x7FFF0000), (_RETURN, 0, 0, 0x50000 | errno.EPERM)


def program(machine: str) -> bytes:
    """Classic BPF. A step is an operation, how many steps to skip if its test holds and if not, and a value."""
    processor, column = MACHINES[machine]
    steps = [(_LOAD, 0, 0, _PROCESSOR), (_IF_EQUAL, 1, 0, processor), _REFUSE]
    steps += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _REFUSE]
    for numbers in _REFUSED.values():
        steps += [(_IF_EQUAL, 0, 1, numbers[column]), _REFUSE]
    steps += [(_IF_EQUAL, 1, 0, _SOCKET[column]), _ALLOW, (_LOAD, 0, 0, _FIRST_ARGUMENT)]
    for family in _FAMILIES:
        steps += [(_IF_EQUAL, 0, 1, family), _ALLOW]
    return b"".join(struct.pack("=HBBI", *step) for step in [*steps, _REFUSE])
