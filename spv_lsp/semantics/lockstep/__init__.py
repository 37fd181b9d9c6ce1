"""Find a kernel's own faults by running one of its workgroups, with all threads in step.

A range can show that an index never passes the end, but not that some thread does. A warning has to name that thread.
So we compute, for each thread, the few integers that decide where it goes and what it touches. Whatever comes from
outside is unknown, and a fault that hangs on such a value is at most a *doubtful* one.

    suspects.py       whether a kernel is worth a run at all
    plan.py           what a run needs of a function: its accesses, barriers and calls, and the integers behind them
    lanes.py          one integer for each thread, and sets of threads
    frames.py         the integers of one call of a function
    loops.py          the order of the nodes, and how to jump over the middle of a long loop
    races.py          who has touched workgroup memory since the last barrier
    stored_values.py  whether two writes that meet store the same
    guesses.py        what is known of a branch whose way is not
    run.py            the run itself
    watching.py       what it checks at each access and each barrier
    faults.py         what it finds
"""
