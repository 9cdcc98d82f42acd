"""Runs one work-group of a flattened function in lockstep, with NumPy, and records the faults that it witnesses.

A proof for all launches needs annotations and a solver. One concrete run needs neither, takes milliseconds, and names
the two threads that collide. The package knows LLVM IR and no source language: its caller says what each built-in does.

Terms:
- A *lane* is one thread. A value has a number for each lane, or one for all (`values`).
- A value from global memory is *unknown*. It carries a hash of its origin, so that equal values still compare equal,
  and sometimes a *spread*: the set of numbers that it can be (`spreads`). *Garbage* is an uninitialized value.
- A *scenario* is what we *chose* for a run: the arguments, the group's id, the outcome of tests on data (`scenario`). A
  value's *taint* says which choices it depends on.
- Lanes that branch on unknown data run both arms. There they are not *sure*. They are still *likely* if some input
  takes them there whatever the other lanes do, and only the accesses of likely lanes are logged (`lanes`).
- A *region* is one array or buffer (`regions`), and a *site* is an instruction (`program`).
- An *epoch* is the time between two barriers. Its accesses are logged, and searched for races at its end (`races`).
- A *step* is one instruction for all lanes, and a *turn* is one iteration of a loop. Long loops are *cut* after a
  number of steps, not of seconds, so that results are reproducible (`machine`).
"""
