"""The seccomp filter: the system calls that computing needs, and no others.

Student code gets threads but no processes, so nothing can outlive the worker and its limits
cover everything that it does. It gets no sockets, and can signal only itself.
"""

import errno
import fcntl
import os
import socket
import termios

import pyseccomp as seccomp

_ALLOWED = """
    read readv pread64 preadv write writev pwrite64 pwritev lseek close close_range sendfile
    open openat stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink
    unlinkat rename renameat renameat2 ftruncate fsync fdatasync dup dup2 dup3 pipe pipe2
    mmap munmap mremap mprotect madvise msync brk mbind get_mempolicy membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack alarm setitimer getitimer pause restart_syscall exit exit_group wait4
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    getsockname sendto recvfrom shutdown
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp getrlimit
    uname sysinfo getrandom
"""
# Landlock does not guard a file's metadata. Copying a file sets it, so these seem to succeed.
_IGNORED = "chmod fchmod fchmodat fchmodat2 utime utimes utimensat"
# Refused with an error that reads well. The rest seem absent, which libraries cope with.
_FORBIDDEN = "socket connect bind fork vfork execve execveat ptrace setrlimit"
_CLONE_THREAD = 0x10000


class Filter:
    """Built once, and loaded by each forked worker."""

    def __init__(self) -> None:
        self.rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
        self._add(seccomp.ALLOW, _ALLOWED)
        self._add(seccomp.ERRNO(0), _IGNORED)
        self._add(seccomp.ERRNO(errno.EPERM), _FORBIDDEN)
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

    def load(self) -> None:
        self._add(seccomp.ALLOW, "kill tgkill", seccomp.Arg(0, seccomp.EQ, os.getpid()))
        self.rules.load()

    def _add(self, action: int, names: str, *conditions: object) -> None:
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:  # Unknown to libseccomp.
                self.rules.add_rule(action, name, *conditions)
