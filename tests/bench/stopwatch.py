"""Runs a command; prints its exit status, wall time and peak resident bytes.

Linux counts the parent's memory into a child's peak, so the parent has to be this small.
"""

import os
import sys
import time

start = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss * 1024)
