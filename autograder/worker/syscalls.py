"""The seccomp filter: the system calls that computing needs, and no others.

Student code gets threads but no processes, so nothing can outlive the worker and its limits
cover everything that it does. It gets no sockets, and can signal only itself.
It cannot kill or suspend itself, so when that happens the grader knows that it was someone else.
"""

import ctypes
import errno
import fcntl
import os
import signal
import socket
import struct
import termios

import pyseccomp as seccomp

from autograder.common import system

_ALLOWED = """
    read readv pread64 preadv write writev pwrite64 pwritev lseek close close_range sendfile
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink
    unlinkat rename renameat renameat2 ftruncate dup dup2 dup3 pipe pipe2
    mmap munmap mremap mprotect madvise brk mbind get_mempolicy membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack alarm setitimer getitimer pause restart_syscall exit exit_group wait4
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    getsockname sendto recvfrom shutdown
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp getrlimit
    uname sysinfo getrandom
"""
# These do nothing, and report success. Copying a file sets its mode and times, which Landlock does
# not guard. And nothing in a scratch folder needs to wait for the disk.
_IGNORED = "chmod fchmod fchmodat fchmodat2 utime utimes utimensat fsync fdatasync msync"
# shutil.copy2 accepts only this answer from a file system without extended attributes.
_UNSUPPORTED = "listxattr llistxattr flistxattr"
# These fail with "not permitted". Any call that is not listed fails with "not implemented", for
# which libraries have fallbacks.
_FORBIDDEN = "socket connect bind fork vfork execve execveat ptrace setrlimit"
_CLONE_THREAD = 0x10000
_OWN_PID = 0x7EADBEEF  # Stands in the compiled filter for the id of the worker that loads it.
_INSTRUCTION_BYTES = 8
_PR_SET_NO_NEW_PRIVS, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 38, 22, 2
_LIBC = ctypes.CDLL(None, use_errno=True)


class Filter:
    """Compiled once, which is slow, and loaded by each forked worker."""

    def __init__(self) -> None:
        self.rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
        self._add(seccomp.ALLOW, _ALLOWED)
        self._add(seccomp.ERRNO(0), _IGNORED)
        self._add(seccomp.ERRNO(errno.EPERM), _FORBIDDEN)
        self._add(seccomp.ERRNO(errno.ENOTSUP), _UNSUPPORTED)
        self._add_opening()
        self._add_signalling()
        for action, flag in ((seccomp.ALLOW, _CLONE_THREAD), (seccomp.ERRNO(errno.EPERM), 0)):
            self._add(action, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, flag))
        self._add(seccomp.ALLOW, "prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # Reading only.
        # asyncio needs a pair. Unlike a datagram pair, a stream pair can reach nothing else.
        stream = seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM)
        self._add(seccomp.ALLOW, "socketpair", stream)
        # Other commands can signal a process or reach a device.
        descriptor_flags = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL)
        for command in (*descriptor_flags, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC):
            self._add(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
        for command in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.TCGETS):
            self._add(seccomp.ALLOW, "ioctl", seccomp.Arg(1, seccomp.EQ, command))
        reader, writer = os.pipe()  # The largest filter that Linux allows fits into its buffer.
        with open(writer, "wb") as compiled:
            self.rules.export_bpf(compiled)
        with open(reader, "rb") as compiled_rules:
            self.program = compiled_rules.read()

    def load(self) -> None:
        program = self.program.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        instructions = ctypes.create_string_buffer(program)
        count = len(program) // _INSTRUCTION_BYTES
        header = struct.pack("HP", count, ctypes.addressof(instructions))
        if _LIBC.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))) or _LIBC.prctl(
            _PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), header
        ):
            raise OSError(ctypes.get_errno(), "seccomp")

    def _add_opening(self) -> None:
        """Before ABI 3, Landlock lets O_TRUNC empty a file that is opened but not for writing."""
        mask, refuse = os.O_TRUNC | os.O_ACCMODE, seccomp.ERRNO(errno.EACCES)
        for name, position in (("open", 1), ("openat", 2)):
            self._add(seccomp.ALLOW, name, seccomp.Arg(position, seccomp.MASKED_EQ, os.O_TRUNC, 0))
            for mode in range(os.O_ACCMODE + 1):
                action = seccomp.ALLOW if mode in (os.O_WRONLY, os.O_RDWR) else refuse
                flags = seccomp.Arg(position, seccomp.MASKED_EQ, mask, os.O_TRUNC | mode)
                self._add(action, name, flags)

    def _add_signalling(self) -> None:
        reserved = {getattr(signal, name) for name in system.KILLING_SIGNALS}
        reserved |= {signal.SIGSTOP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU}
        itself = seccomp.Arg(0, seccomp.EQ, _OWN_PID)
        for name, position in (("kill", 1), ("tgkill", 2)):
            for number in range(signal.SIGRTMIN):
                action = seccomp.ERRNO(errno.EPERM) if number in reserved else seccomp.ALLOW
                self._add(action, name, itself, seccomp.Arg(position, seccomp.EQ, number))

    def _add(self, action: int, names: str, *conditions: object) -> None:
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:  # Unknown to libseccomp.
                self.rules.add_rule(action, name, *conditions)
