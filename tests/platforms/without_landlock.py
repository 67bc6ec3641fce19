"""Run a command as on a kernel that has no Landlock.

With --nor-namespaces first, it has no mount namespaces either, as in a container or on Gradescope.
"""

import errno
import os
import sys

import pyseccomp

rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
command = sys.argv[1:]
if command[0] == "--nor-namespaces":
    rules.add_rule(pyseccomp.ERRNO(errno.EPERM), "unshare")
    del command[0]
rules.load()
os.execv(command[0], command)
